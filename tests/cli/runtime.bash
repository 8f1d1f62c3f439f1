# What the tests of the runtime share.
# shellcheck disable=SC2016  # "$asset" is JSON

# bundle_every_type: out/assets.keb, from the example game and an asset of each type that it lacks.
bundle_every_type() {
    cp -r "$REPO"/examples/game/assets/* src
    put src/ke-assets.json '{"locales": ["en", "de"], "rules": [
        {"match": "textures/**", "set": {"texture.format": "rgba8", "texture.usage": "color"}}]}'
    put src/title.txt title
    put src/title.de.txt Titel
    put 'src/Ünï cödé: 100%.txt' awkward
    put src/loot.json '{"icon": {"$asset": "textures/pine.png"}}'
    put src/chest.keprefab '{"root": {"components": {}}}'
    put src/ui.keatlas '{"sprites": "ui"}'
    mkdir src/ui
    cp src/textures/shadow.png src/ui
    ke-assets bundle src -o out 2>log || { cat log >&2 && return 1; }
}

# write_dist: ke_assets.c and ke_assets.h in dist/.
write_dist() {
    MAKEFLAGS='' make -s -C "$REPO" BUILD="$PWD" dist
}
