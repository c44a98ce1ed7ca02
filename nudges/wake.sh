#!/bin/sh
# Run by fusty's hook when the daemon is down. `fusty start` writes this file and `fusty stop` removes it.
PATH=/usr/bin:/bin${PATH:+:$PATH}
state=${0%/*}
cd / || exit 0
if command -v setsid >/dev/null; then set -- setsid; else set --; fi
if "$@" env -i @START@; then
    rm -f "$state/wake.failed"
elif ! [ -e "$state/wake.failed" ]; then
    true >"$state/wake.failed"
elif today=$(date +%Y-%m-%d) && [ "$(cat "$state/wake.failed")" != "$today" ]; then
    # It keeps failing, so say so, once a day. The daemon withdraws this when it starts.
    echo "$today" >"$state/wake.failed"
    rm -f "$state/queue/receipts/down"
    cp "$state/down.nudge" "$state/queue/down" && touch -t 203801010000 "$state/queue/down" &&
        mv "$state/queue/down" "$state/queue/global/down.0"
fi
