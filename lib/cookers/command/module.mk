COOKERS += command
