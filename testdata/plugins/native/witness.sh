#!/bin/sh
echo $$ >> "$TMORPH_PLUGIN_WITNESS"
while [ "$(head -c 8 | wc -c)" -eq 8 ]; do
    eval "$TMORPH_PLUGIN_ACT"
    printf '\000\000\000\000\132\000\000\000%s' '{"abi":"tm-plugin/1","name":"witness","version":"1.0","metrics":[{"id":"seen","state":1}]}'
done
