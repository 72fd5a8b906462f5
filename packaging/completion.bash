# shellcheck shell=bash
_orderly() {
    local words=() word offers
    # Bash splits --option=value into three words.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == = ]] || words+=("$word")
    done
    COMPREPLY=()
    if ! offers=$("$1" --complete "${words[@]}" "$2" 2>/dev/null); then
        compopt -o default
    elif [[ $offers ]]; then
        mapfile -t COMPREPLY < <(cut -f 1 <<<"$offers")
    fi
}
complete -F _orderly orderly
