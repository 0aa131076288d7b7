# shellcheck shell=bash

_errprop() {
  local words='' word=$2 option=$3
  # Bash splits --format=js into three words, and --format= into two.
  if [[ $option == = ]]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}
  elif [[ $word == = ]]; then
    word=
  fi
  case $option in
    -f | --file | --csv | --readings | --fit | --load | --covariance | --draws | --plot)
      compopt -o default
      return
      ;;
    --method) words='auto linear second mc all' ;;
    --sampler) words='sobol random' ;;
    --format) words='text json plain csv tsv latex markdown' ;;
    --color) words='auto always never' ;;
    --separator) words='comma semicolon tab bar space' ;;
    --encoding) words='cp1252 latin1 utf-16 macintosh' ;;
    --decimal) words='point comma' ;;
    --digits) words='1 2 3 pdg' ;;
    *) [[ $word == -* ]] && words='
      -f --file --csv --readings --fit --corr --prior-odds --method --coverage -k --budget
      --steps --target --round-up
      --gum-terms -n --samples --sampler --seed --threads --strict --format --json -p
      --plain -q --quiet --digits --concise --plot --ascii --color --separator --decimal
      --encoding --no-units --by --load --covariance --draws --omit-shared
      --scale-errors --omit-header -h --help --version' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -F _errprop errprop
