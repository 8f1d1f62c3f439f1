#!/usr/bin/env bats
# The completions for zsh and fish, in those shells. tests/cli/manual.bats has those for bash.

load ../cli/common

# in_zsh LINE, in_fish LINE: the last word of the line, once it is completed.
in_zsh() {
    HOME=$PWD zsh -fs "$REPO/cmd/completions" "$1" <<'END' | sed -nE 's/.*<(.*[^ ]) *>.*/\1/p' | awk '{ print $NF }'
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell "fpath=('$1' \$fpath); autoload compinit; compinit -uD"
zpty -w shell 'show() { print "<$BUFFER>"; exit }; zle -N show; bindkey "^T" show; print read\y'
zpty -r shell seen '*ready*'
zpty -wn shell "$2"$'\t\C-t'
zpty -r shell seen '*<ke-assets*>*'
print -r -- $seen
END
}

in_fish() {
    HOME=$PWD fish -c "source '$REPO/cmd/completions/ke-assets.fish'; complete -C '$1'" | cut -f1
}

completes_in() {
    command -v "$1" >/dev/null || skip "$1 is missing; run make deps interop"
    put level.txt ''
    same "$("in_$1" 'ke-assets bun')" bundle
    same "$("in_$1" 'ke-assets bundle art --strip')" --strip-names
    same "$("in_$1" 'ke-assets cook --set texture.qual')" texture.quality=
    same "$("in_$1" 'ke-assets cook --profile mob')" mobile
    same "$("in_$1" 'ke-assets stats lev')" level.txt
}

@test "zsh completes commands, options, settings, profiles and files" {
    completes_in zsh
}

@test "so does fish" {
    completes_in fish
}
