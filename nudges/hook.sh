#!/bin/sh
# fusty's hook: print the nudge that is queued for this folder, if there is one.
#   hook.sh claude|codex|gemini|plain start|prompt
# It runs before every prompt, so with nothing to say it uses shell builtins only.
# shellcheck disable=SC3013 # -nt is in POSIX.1-2024, and in every sh long before it

[ "${FUSTY_HOOK-}" != off ] || exit 0
state=${0%/*} agent=${1-} event=${2-}
case $agent:$event in
claude:start | codex:start | gemini:start | plain:start) name=SessionStart ;;
claude:prompt | codex:prompt | plain:prompt) name=UserPromptSubmit ;;
gemini:prompt) name=BeforeAgent ;;
*) exit 0 ;;
esac
cd -P . || exit 0

if [ "$event" = start ]; then
    note=$state/visits/$agent.$(($$ % 256))
    # The daemon dates its heartbeat ahead, so a note that is newer means that it is down.
    if printf '%s\n' "$PWD" >"$note" && ! [ "$state/heartbeat" -nt "$note" ] && [ -x "$state/wake.sh" ]; then
        "$state/wake.sh" </dev/null >/dev/null 2>&1 &
    fi
fi

folder=$state/queue/projects$PWD
while ! [ -d "$folder/.fusty-slot" ] && [ "$folder" != "$state/queue/projects" ]; do folder=${folder%/*}; done
slot=$folder/.fusty-slot

# A nudge is dated at its expiry, and named RECEIPT.ID. Worktrees share a receipt, so only one of them speaks.
pick() {
    for nudge in "$slot"/* "$state/queue/global"/*; do
        [ -f "$nudge" ] || continue
        file=${nudge##*/}
        receipt=$state/queue/receipts/${file%.*}
        ! [ -e "$receipt" ] && true >"$state/now" && [ "$nudge" -nt "$state/now" ] && return
    done
    return 1
}
pick || exit 0

[ "$agent" != claude ] || [ -z "${CURSOR_VERSION-}" ] || exit 0
[ "${CLAUDE_CODE_SESSION_ATTENDED-}" != 0 ] || [ "${FUSTY_HOOK-}" = always ] || exit 0
PATH=/usr/bin:/bin${PATH:+:$PATH} input=
if [ "$agent" != plain ] && ! [ -t 0 ]; then
    # One read, because cat would wait for as long as the pipe stays open.
    if command -v timeout >/dev/null; then set -- timeout 1; else set --; fi
    input=$(exec "$@" dd bs=4096 count=1 2>/dev/null)
fi
case $input in
*'"source":"compact"'* | *'"source": "compact"'*) exit 0 ;;
*'"prompt":'*)
    prompt=${input#*\"prompt\":*\"}
    case $prompt in '<task-notification>'* | '\u003ctask-notification'*) exit 0 ;; esac
    case $prompt in [Tt]'idy up"'* | [Rr]'un the audit"'*) exit 0 ;; esac
    case ${prompt%%[ \"\\]*} in [/\$]fusty-* | [/\$]*ctx-consolidate | [/\$]*audit-knowledge) exit 0 ;; esac
    ;;
esac

# Reading comes before the claim, since the daemon may tidy a receipt away at once.
take() {
    { IFS= read -r headline && IFS= read -r context; } || return
    box=
    while [ "$agent" = plain ] && IFS= read -r line && [ -n "$line" ]; do box="$box$line
"; done
    mv -f "$nudge" "$receipt"
}
for _ in 1 2 3; do
    if take <"$nudge"; then
        trap '' PIPE
        if [ "$agent" = plain ]; then
            printf '%s' "$box"
        else
            printf '{"systemMessage":%s,"hookSpecificOutput":{"hookEventName":"%s","additionalContext":%s}}\n' \
                "$headline" "$name" "$context"
        fi
        [ -d "$slot" ] || slot=$state/queue/global
        printf '%s\n' "$file" >"$slot/.shown"
        break
    fi 2>/dev/null
    pick || break
done
exit 0
