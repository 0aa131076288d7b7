# press-tab.zsh SHELL SETUP WORDS: type "errprop WORDS" and a tab into an interactive shell, and
# print the arguments that errprop then gets, each in brackets.
zmodload zsh/zpty
zpty shell "TERM=xterm HISTFILE= $1"
zpty -w shell "$2; errprop() { printf '[%s]' got \"\$@\"; printf '%s\\n' .; }; printf 'is%s\\n' ready"
zpty -r shell text '*isready*'
zpty -w shell "errprop $3"$'\t'
zpty -r shell text '*\[got\]*\].*'
zpty -d shell
print -r -- ${${text##*\[got\]}%\].*}]
