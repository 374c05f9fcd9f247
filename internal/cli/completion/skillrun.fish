# Completion for skillrun. Save it once:
#   skillrun completion fish > ~/.config/fish/completions/skillrun.fish

function __skillrun_complete
    set -l lines (command skillrun __complete (commandline --current-process --cut-at-cursor | string collect) 2>/dev/null)
    switch "$lines[1]"
        case files
            # Fish completes paths for a command that it does not know.
            complete --do-complete "__skillrun_paths "(commandline --current-token --cut-at-cursor)
        case folders
            __fish_complete_directories (commandline --current-token --cut-at-cursor)
        case words
            string join \n -- $lines[2..]
    end
end

complete --command skillrun --erase
complete --command skillrun --no-files --keep-order --arguments '(__skillrun_complete)'
