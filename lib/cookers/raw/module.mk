COOKERS += raw
