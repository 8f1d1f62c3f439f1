COOKERS += data prefab scene
