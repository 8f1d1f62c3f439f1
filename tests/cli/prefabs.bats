#!/usr/bin/env bats
# shellcheck disable=SC2016  # "$asset" is JSON

load common
load data

entities() {
    cooked_json entities "$(product "$1")" | paste -sd,
}

put_enemy() {
    put src/base/skin.txt a
    put src/base/cry.txt a
    put src/base/Enemy.keprefab '{"name": "Enemy", "version": 1,
        "root": {"id": "enemy",
            "components": {"Health": {"Max": 10, "Regen": 0.50}, "Walk": {}, "Loot": [1, 2],
                "Skin": {"$asset": "./skin.txt"}, "Cry": {"$asset": "./cry.txt", "load": "none"}},
            "children": [{"id": "arm", "components": {"Reach": {"M": 1}}}, {"id": "tail"}]},
        "children": [{"id": "shadow", "parent": "enemy"}]}'
}

@test "a prefab is merged over its base" {
    put_enemy
    put src/roar.txt a
    put src/boss.keprefab '{"name": "Boss", "base": "Enemy", "root": {"id": "boss",
        "components": {"Health": {"Max": 99, "Shield": null}, "Walk": null, "Loot": [3], "Fly": {},
            "Cry": {"$asset": "./roar.txt"}},
        "children": [{"id": "wing"}, {"id": "tail", "$remove": true},
            {"id": "arm", "components": {"Claw": {}}}]}}'
    cook
    same "$(asset boss.keprefab .type)" prefab
    same "$(json boss.keprefab 'del(.root)')" \
        '{"name":"Boss","version":1,"children":[{"id":"shadow","parent":"boss"}]}'
    same "$(json boss.keprefab '.root.components | del(.Skin, .Cry)')" \
        '{"Health":{"Max":99,"Regen":0.5,"Shield":null},"Loot":[3],"Fly":{}}'
    same "$(json boss.keprefab .root.children)" \
        '[{"id":"arm","components":{"Reach":{"M":1},"Claw":{}}},{"id":"wing"}]'
    same "$(needs boss.keprefab)" 'base/skin.txt:preload roar.txt:preload'
    same "$(entities boss.keprefab)" 'boss -1 -,arm 0 -,wing 0 -,shadow 0 -'
    tree=$(cooked_json prefab "$(product boss.keprefab)")
    cook --set data.format=json
    same "$(cat "$(product boss.keprefab)")" "$tree"
}

@test "a base is a name, a path or a reference, and editing it cooks only what is merged over it" {
    put_enemy
    put src/odd.keprefab '{"name": "Declared", "base": "base/enemy.keprefab"}'
    put src/a.keprefab '{"base": "enemy"}'
    put src/b.keprefab '{"base": {"$asset": "./odd.keprefab"}}'
    put src/other.keprefab '{"base": null, "root": {}}'
    cook
    sed -i 's/"Max": 10/"Max": 20/' src/base/Enemy.keprefab
    cook
    same "$(counts)" '4 0 3 0'
    put src/other.keprefab '{"root": {"id": "x"}}'
    cook
    same "$(counts)" '1 0 6 0'
    put src/c.keprefab '{"base": "Declared"}'
    cook
    for name in a b c; do
        same "$(json $name.keprefab '[.name, .root.components.Health.Max]')" '[null,20]'
    done
}

@test "of two prefabs with one name the nearer is meant, and a tie is an error" {
    put src/a/Unit.keprefab '{"root": {"id": "a"}}'
    put src/b/Unit.keprefab '{"root": {"id": "b"}}'
    put src/b/deep/near.keprefab '{"base": "Unit"}'
    put src/tie.keprefab '{"base": "Unit"}'
    fails
    same "$(json b/deep/near.keprefab .root.id)" b
    says '"Unit" could be a/unit.keprefab or b/unit.keprefab'
}

@test "a cycle of bases or of nested prefabs is an error with the chain" {
    put src/a.keprefab '{"base": "b"}'
    put src/b.keprefab '{"base": "c"}'
    put src/c.keprefab '{"base": {"$asset": "a.keprefab"}}'
    put src/self.keprefab '{"name": "Self", "base": "Self"}'
    put src/box.keprefab '{"root": {"children": [{"prefab": "crate"}]}}'
    put src/crate.keprefab '{"base": "box"}'
    fails
    says 'the bases form a cycle: a.keprefab -> b.keprefab -> c.keprefab -> a.keprefab'
    says 'the bases form a cycle: self.keprefab -> self.keprefab'
    says 'the nested prefabs form a cycle: crate.keprefab -> crate.keprefab'
    put src/crate.keprefab '{"root": {"prefab": "box"}}'
    fails
    says 'the nested prefabs form a cycle: box.keprefab -> crate.keprefab -> box.keprefab'
}

@test "a scene lists parents first, and depends on the prefabs in it" {
    put_enemy
    put src/coin.keprefab '{"root": {}}'
    put src/s.kescene '{"entities": [{"id": "hat", "parent": "foe"},
        {"id": "foe", "parent": "the world", "prefab": "Enemy"},
        {"id": "the world", "children": [{"prefab": {"$asset": "coin.keprefab", "load": "queue"}}]}]}'
    cook
    same "$(asset s.kescene .type)" scene
    same "$(needs s.kescene)" 'base/enemy.keprefab:preload coin.keprefab:queue'
    same "$(entities s.kescene)" \
        "the world -1 -,foe 0 $(asset base/enemy.keprefab .id),hat 1 -,- 0 $(asset coin.keprefab .id)"
    put src/coin.keprefab '{"root": {"id": "coin"}}'
    cook
    same "$(counts)" '1 0 4 0'
}

@test "mistakes in entities are errors at their lines" {
    put_enemy
    put src/s.kescene '{"entities": [
{"id": "player"},
{"id": "player"},
{"id": "gun", "parent": "plaeyr"},
{"id": "x", "parent": "y"}, {"id": "y", "parent": "x"},
{"components": []},
{"prefab": "Enemi"},
{"prefab": "base/skin.txt"},
{"id": "z", "$remove": true},
{"children": [{"parent": "gun"}]},
{"components": {"A": {}, "A": {}}},
7]}'
    put src/list.keprefab '[]'
    fails
    says 's.kescene:3:8: error: another entity has the id "player"'
    says 's.kescene:4:25: error: no entity has the id "plaeyr"; did you mean "player"?'
    says 's.kescene:5:51: error: the parents form a cycle: x -> y -> x'
    says 's.kescene:6:16: error: "components" must be an object, not an array'
    says 's.kescene:7:12: error: there is no prefab called "Enemi"; did you mean "Enemy"?'
    says 's.kescene:8:12: error: base/skin.txt is not a prefab'
    says 's.kescene:9:24: error: "$remove"'
    says "s.kescene:10:26: error: the parent is \"gun\", but this is among another entity's children"
    says 's.kescene:11:26: error: the key "A" is repeated'
    says 's.kescene:12:1: error: an entity must be an object, not a number'
    says 'list.keprefab:1:1: error: expected an object'
}

@test "a base's broken reference is reported in the base, unless it is overridden" {
    put src/base.keprefab $'{"root": {"components": {\n"Skin": {"$asset": "gone.txt"}}}}'
    put src/heir.keprefab '{"base": "base"}'
    put src/mended.keprefab '{"base": "base", "root": {"components": {"Skin": 1}}}'
    fails
    says 'base.keprefab:2:20: error: there is no asset "gone.txt"'
    same "$(names)" mended.keprefab
}

@test "a declared name can be nested, and as a base it is an error at its place" {
    put src/enemy.keprefab '{"root": {}}'
    put src/assets.ad 'foe: enemy.keprefab'
    put src/s.kescene '{"entities": [{"prefab": {"$asset": "prefab:foe"}}]}'
    put src/boss.keprefab '{"base": {"$asset": "prefab:foe"}}'
    fails
    says 'boss.keprefab:1:10: error: the base "prefab:foe" is not a file; give its path'
    same "$(needs s.kescene)" prefab:foe:preload
}

@test "the game and a pool each find their own prefab of one name" {
    put engine/unit.keprefab '{"root": {"id": "engine"}}'
    put engine/x/boss.keprefab '{"base": "Unit"}'
    put src/units/unit.keprefab '{"root": {"id": "game"}}'
    put src/x/boss.keprefab '{"base": "Unit"}'
    put src/ke-assets.json '{"pools": {"engine": "../engine"}}'
    cook
    same "$(json x/boss.keprefab .root.id) $(json engine:x/boss.keprefab .root.id)" 'game engine'
}
