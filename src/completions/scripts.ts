/**
 * Each script asks `belay completions SHELL -- WORD…` at every Tab, so a saved copy is right for any later Belay. The
 * answer is a line for each offer: a word, a tab and a description. `:files`, `:folders` or `:programs` leaves the
 * offers to the shell.
 */
export const shells = ["bash", "zsh", "fish"] as const;

const bash = `_belay() {
  local word about
  COMPREPLY=()
  while IFS=$'\\t' read -r word about; do
    case $word in
      :files) compopt -o default 2>/dev/null ;;
      :folders) compopt -o dirnames 2>/dev/null ;;
      :programs) while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -c -- "$2") ;;
      *) COMPREPLY+=("$word") ;;
    esac
  done < <(belay completions bash -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null)
}
complete -F _belay belay`;

const zsh = `#compdef belay
_belay() {
  local word about
  local -a offers
  while IFS=$'\\t' read -r word about; do
    case $word in
      :files) compset -P '--*='; _files; return ;;
      :folders) compset -P '--*='; _files -/; return ;;
      :programs) _command_names -e; return ;;
      *) offers+=("$word\${about:+:$about}") ;;
    esac
  done < <(belay completions zsh -- "\${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)
  _describe belay offers
}
if [[ $funcstack[1] == _belay ]]; then _belay "$@"; else compdef _belay belay; fi`;

const fish = `function __belay_complete
    set -l before (commandline -opc)
    set -l current (commandline -ct)
    set -e before[1]
    for offer in (belay completions fish -- $before "$current" 2>/dev/null)
        switch $offer
            case ':files*'
                __fish_complete_path "$current"
            case ':folders*'
                __fish_complete_directories "$current"
            case ':programs*'
                complete -C "$current"
            case '*'
                printf '%s\\n' $offer
        end
    end
end
complete -c belay -f -a '(__belay_complete)'`;

export const scripts = { bash, zsh, fish };
