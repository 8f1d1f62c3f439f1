COOKERS += atlas
