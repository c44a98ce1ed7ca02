// In OpenCode any exception fails the prompt, so everything happens inside `safely`.
export const Fusty = async (opencode) => {
  safely((signal) => runShim(["opencode", "start"], { cwd: opencode.directory, signal }))
  return { "chat.message": (message, output) => safely((signal) => addNudge(opencode, message, output, signal)) }
}

// The nudge becomes a part of the message. In the system prompt, only the request for a title would get it.
async function addNudge({ client, directory }, { sessionID }, { message, parts }, signal) {
  const typed = parts.find((part) => part.type === "text" && !part.synthetic)
  const lastId = parts.at(-1).id
  if (!typed || !lastId || !message.id) return

  const { data: session } = await client.session.get({ path: { id: sessionID } })
  if (session.parentID) return // a subagent's

  const input = { unattended: process.argv.includes("run"), prompt: typed.text }
  const nudge = await runShim(["opencode", "prompt"], { cwd: directory, signal, input })
  if (!nudge) return
  // Parts are ordered by id, and a synthetic one is not drawn.
  parts.push({ id: `${lastId}z`, sessionID, messageID: message.id, type: "text", text: nudge.context, synthetic: true })
  safely(() => client.tui.showToast({ body: { message: nudge.headline, variant: "warning", duration: 10000 } }))
}
