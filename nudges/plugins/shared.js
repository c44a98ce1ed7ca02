// fusty's plug-in. `fusty hook install` rewrites this file, and `fusty hook uninstall` removes it.
import { spawn } from "node:child_process"

const SHIM = "@SHIM@"
const PATIENCE_MS = 3000

// Resolve to what `work` gives, or to undefined if it fails or takes too long. A prompt never waits on more.
function safely(work) {
  let timer
  const giveUp = new AbortController()
  const patience = new Promise((resolve) => (timer = setTimeout(resolve, PATIENCE_MS)))
  const attempt = Promise.resolve(giveUp.signal).then(work).catch(() => {})
  return Promise.race([attempt, patience]).finally(() => {
    clearTimeout(timer)
    giveUp.abort()
  })
}

// Run the shim in a folder, and resolve to its nudge if it has one.
async function runShim(args, { cwd, signal, input = {} }) {
  signal.throwIfAborted()
  const printed = await new Promise((resolve, reject) => {
    const chunks = []
    const shim = spawn(SHIM, args, { cwd, signal, killSignal: "SIGKILL", stdio: ["pipe", "pipe", "ignore"] })
    shim.on("error", reject).on("close", () => resolve(Buffer.concat(chunks).toString()))
    shim.stdout.on("data", (chunk) => chunks.push(chunk))
    signal.addEventListener("abort", () => shim.stdout.destroy())
    shim.stdin.on("error", () => {}) // with nothing to say, the shim exits without reading
    shim.stdin.end(JSON.stringify(input))
  })
  if (!printed) return
  const { systemMessage: headline, hookSpecificOutput } = JSON.parse(printed)
  const context = hookSpecificOutput.additionalContext
  if (typeof headline === "string" && typeof context === "string") return { headline, context }
}
