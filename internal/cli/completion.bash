# Completion of tmorph for bash. It needs no other package.

_tmorph() {
  local line=${COMP_LINE:0:COMP_POINT} words=() word='' quote='' char i

  # COMP_WORDS is also cut at : and =, which the names of models hold, so the line is divided anew.
  for ((i = 0; i < ${#line}; i++)); do
    char=${line:i:1}
    if [[ $char == \\ && $quote != \' ]]; then
      i=$((i + 1))
      word+=${line:i:1}
    elif [[ $char == "$quote" ]]; then
      quote=''
    elif [[ -z $quote && $char == [\'\"] ]]; then
      quote=$char
    elif [[ -z $quote && $char == [[:space:]] ]]; then
      [[ -z $word ]] || words+=("$word")
      word=''
    else
      word+=$char
    fi
  done

  # The answer is a line for each choice, and then one of flags.
  local program=${words[0]/#\~/$HOME} choices=() choice flags=0
  while IFS= read -r choice; do
    if [[ $choice =~ ^:[0-9]+$ ]]; then
      flags=${choice#:}
    else
      choices+=("$choice")
    fi
  done < <(TMORPH_ACTIVE_HELP=0 "$program" __completeNoDesc "${words[@]:1}" "$word" 2>/dev/null)
  local no_space=$((flags & 2)) no_files=$((flags & 4)) only_folders=$((flags & 16))

  COMPREPLY=()
  if ((${#choices[@]} == 0)); then
    # bash 3 lacks compopt, and then offers every file.
    if ((only_folders)); then
      compopt +o default +o nospace -o dirnames 2>/dev/null
    elif ((no_files)); then
      compopt +o default 2>/dev/null
    else
      compopt +o nospace 2>/dev/null
    fi
    return 0
  fi

  # bash replaces only $2, the end of the word, and a flag's choices lack the flag.
  local kept=${word%"${2//\\/}"}
  [[ $kept != --*=* ]] || kept=${kept#*=}
  for choice in "${choices[@]}"; do
    choice=${choice#"$kept"}
    if [[ -z $quote && -n $choice ]]; then
      printf -v choice %q "$choice"
      choice=${choice//\\,/,}
    fi
    COMPREPLY+=("$choice")
  done
  if ((${#COMPREPLY[@]} == 1 && !no_space)) && [[ -z $quote ]]; then
    COMPREPLY[0]+=' '
  fi
}

complete -o default -o nospace -F _tmorph tmorph
