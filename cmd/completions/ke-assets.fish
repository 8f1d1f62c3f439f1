# Completion for fish; copy it to ~/.config/fish/completions. The words come from the program's own
# help.

function __ke_assets_offer
    set -l words (commandline -opc)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    command -q $program; or return
    $program $words[2..2] --help 2>/dev/null |
        string replace -rf '^ +(?:-., )?([a-z-]+)(?: [A-Z[]\S*)? +' '$1\t'
end

complete -c ke-assets -n 'test (count (commandline -opc)) = 1' -f -a '(__ke_assets_offer) --help'
complete -c ke-assets -n 'string match -q -- "-*" (commandline -ct)' -a '(__ke_assets_offer)'
