"""How each agent finds skills."""

from fusty.agents.skills import SkillRules

CLAUDE = SkillRules()
CODEX = SkillRules()
GEMINI = SkillRules()
COPILOT = SkillRules()
OPENCODE = SkillRules()
PI = SkillRules()
QWEN = SkillRules()
CLINE = SkillRules()
CURSOR = SkillRules()
KIRO = SkillRules()
