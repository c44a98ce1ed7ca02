export default function (pi) {
  pi.on("session_start", (_, session) => {
    safely((signal) => runShim(["pi", "start"], { cwd: session.cwd, signal }))
  })
  pi.on("before_agent_start", (event, session) => safely((signal) => nudgeMessage(event, session, signal)))
}

async function nudgeMessage({ prompt }, session, signal) {
  // A subagent of pi's is another pi, run with no interface.
  const input = { unattended: !session.hasUI, prompt }
  const nudge = await runShim(["pi", "prompt"], { cwd: session.cwd, signal, input })
  if (!nudge) return
  safely(() => session.ui.notify(nudge.headline, "warning"))
  return { message: { customType: "fusty", content: nudge.context, display: false } }
}
