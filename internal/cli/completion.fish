# Completion of tmorph for fish.

function __tmorph_complete
    set -l words (commandline --tokenize --current-process --cut-at-cursor)
    set -l token (commandline --current-token --cut-at-cursor)
    set -l typed (string unescape -- "$token")
    set -l program (string replace --regex '^~' $HOME -- $words[1])

    # The answer is a line for each choice, and then one of flags.
    set -l choices (TMORPH_ACTIVE_HELP=0 $program __complete $words[2..-1] "$typed" 2>/dev/null); or return
    set -l flags (string sub --start 2 -- $choices[-1])
    set -e choices[-1]

    if set -q choices[1]
        # A flag's choices lack the flag.
        set -l flag (string match --regex -- '^--[^=]+=' "$typed")
        printf '%s\n' "$flag"$choices
    else if test $flags = 16
        __fish_complete_directories "$token" ''
    else if test $flags = 0
        # fish offers files for a command that it does not know.
        complete --do-complete "__tmorph_any_file $token"
    end
end

complete --command tmorph --erase
complete --command tmorph --no-files --keep-order --arguments '(__tmorph_complete)'
