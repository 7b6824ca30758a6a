# Completion for fish. The program names the candidates.
function __swarmtune_candidates
    set -l words (commandline --tokenize --current-process --cut-at-cursor)
    set -l current (commandline --current-token --cut-at-cursor)
    $words[1] --complete $words[2..] "$current" 2>/dev/null
end
complete --command swarmtune --arguments '(__swarmtune_candidates)'
