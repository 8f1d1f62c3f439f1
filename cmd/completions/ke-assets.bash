# Completion for bash; source it from ~/.bashrc. The words come from the program's own help.

_ke_assets() {
    local program=${1/#\~/$HOME} word=$2 offered
    if ((COMP_CWORD == 1)); then
        offered="--help $("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z-]+) .*/\1/p')"
    elif [[ $word == -* ]]; then
        offered=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${offered-}" -- "$word")
}

complete -o default -F _ke_assets ke-assets
