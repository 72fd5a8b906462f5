function __orderly_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    $words[1] --complete $words[2..] "$typed" 2>/dev/null; or __fish_complete_path "$typed"
end
complete -c orderly -f -a '(__orderly_complete)'
