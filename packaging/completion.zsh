#compdef orderly
local offers
local -a described typed=("${(@Q)words[2,CURRENT]}")
compset -P 1 '--*=' && typed[-1]=(${IPREFIX%=} "$PREFIX")
if offers=$(${words[1]} --complete "${typed[@]}" 2>/dev/null); then
    described=(${${${(f)offers}%$'\t'}/$'\t'/:})
    _describe orderly described
else
    _files
fi
