#!/bin/sh
# fusty's hook: print the nudge that is queued for this folder, if there is one.
#   hook.sh claude|codex|gemini|qwen|copilot|cursor|opencode|pi|plain start|prompt
# It runs before every prompt, so with nothing to say it uses shell builtins only.
# shellcheck disable=SC3013 # -nt is in POSIX.1-2024, and in every sh long before it

[ "${FUSTY_HOOK-}" != off ] || exit 0
state=${0%/*} agent=${1-} event=${2-} folder=.
case $agent in
# Other agents run Claude's hooks too, and may drop what those print.
claude) [ -z "${CURSOR_VERSION-}${COPILOT_CLI-}${DEVIN_PROJECT_DIR-}" ] || agent=other ;;
cursor) folder=${CURSOR_PROJECT_DIR:-.} ;;
codex | gemini | qwen | copilot | opencode | pi | plain) ;;
*) exit 0 ;;
esac
cd -P "$folder" || exit 0

case $event in
prompt) true 2>/dev/null >"$state/queue/prompts/$agent" ;;
start)
    note=$state/visits/$agent.$(($$ % 256))
    # The daemon dates its heartbeat ahead, so a note that is newer means that it is down.
    if printf '%s\n' "$PWD" >"$note" && ! [ "$state/heartbeat" -nt "$note" ] && [ -x "$state/wake.sh" ]; then
        "$state/wake.sh" </dev/null >/dev/null 2>&1 &
    fi
    ;;
*) exit 0 ;;
esac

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

# From here on, each exit leaves the nudge queued for a better moment.
case $agent:$event in
other:* | cursor:prompt | opencode:start | pi:start) exit 0 ;;
gemini:prompt) name=BeforeAgent ;;
*:prompt) name=UserPromptSubmit ;;
*) name=SessionStart ;;
esac
PATH=/usr/bin:/bin${PATH:+:$PATH} input=
if [ "$agent" != plain ] && ! [ -t 0 ]; then
    # One read, because cat would wait for as long as the pipe stays open.
    if command -v timeout >/dev/null; then
        input=$(exec timeout 1 dd bs=4096 count=1 2>/dev/null)
    else # as on macOS
        input=$(
            exec 3<&0 2>/dev/null
            dd bs=4096 count=1 <&3 &
            reader=$!
            { sleep 1 && kill "$reader"; } >/dev/null 3<&- &
            wait "$reader"
            kill "$!"
        )
    fi
fi

if [ "${FUSTY_HOOK-}" != always ]; then
    case ${CI-} in '' | 0 | false) ;; *) exit 0 ;; esac
    [ "${CLAUDE_CODE_SESSION_ATTENDED-}" != 0 ] || exit 0
    case $input in *'"unattended":true'* | *'"is_background_agent":true'* | *'"is_background_agent": true'*) exit 0 ;; esac
fi

# At a prompt Copilot hears only the last hook, which may be any other that it has.
copilot_has_another_prompt_hook() {
    own=${COPILOT_HOME:-${HOME-}/.copilot}
    for hooks in "$own"/hooks/*.json "$own"/settings.json "$own"/config.json "$own"/installed-plugins/*/*/hooks.json \
        "$own"/installed-plugins/*/*/hooks/*.json .github/hooks/*.json .github/copilot/*.json .claude/settings*.json; do
        [ -f "$hooks" ] && [ "$hooks" != "$own/hooks/fusty.json" ] && grep -qsi '"UserPromptSubmit' "$hooks" && return
    done
    return 1
}
case $agent:$event in
copilot:prompt)
    # A subagent's id may lie beyond what was read, so the input must be whole.
    case $input in *'}') ;; *) exit 0 ;; esac
    ! copilot_has_another_prompt_hook || exit 0
    ;;
# Qwen fires this event after each tool result too.
qwen:prompt) case $input in *'"submitted_prompt":'*) ;; *) exit 0 ;; esac ;;
esac
case $input in
*'"agent_id":'* | *'"agentId":'*) exit 0 ;;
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
        case $agent in
        plain) printf '%s' "$box" ;;
        copilot) printf '{"type":"progress","message":%s}\n{"additionalContext":%s}\n' "$headline" "$context" ;;
        cursor) printf '{"additional_context":%s}\n' "$context" ;;
        *)
            printf '{"systemMessage":%s,"hookSpecificOutput":{"hookEventName":"%s","additionalContext":%s}}\n' \
                "$headline" "$name" "$context"
            ;;
        esac
        [ -d "$slot" ] || slot=$state/queue/global
        printf '%s\n' "$file" >"$slot/.shown"
        break
    fi 2>/dev/null
    pick || break
done
exit 0
