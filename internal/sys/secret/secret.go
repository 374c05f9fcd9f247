// Package secret keeps credentials away from child processes, and out of the addresses that messages show.
//
// A key is the credential of a model, a forge or Temporal, known by its usual name or by one in [Keys]. No child
// inherits one unasked. A project's own commands may need other credentials, but a model's get none: see [Filter].
package secret

import (
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
)

const (
	providers = `SKILLRUN|OPENAI|CODEX|ANTHROPIC|CLAUDE|GEMINI|GOOGLE|VERTEX|AZURE|MISTRAL|CODESTRAL|COHERE|CO|GROQ|XAI|GROK|` +
		`DEEPSEEK|OPENROUTER|TOGETHER|TOGETHERAI|FIREWORKS|PERPLEXITY|PERPLEXITYAI|CEREBRAS|SAMBANOVA|DEEPINFRA|NVIDIA|` +
		`HUGGINGFACE|MOONSHOT|KIMI|DASHSCOPE|QWEN|ZHIPU|ZHIPUAI|ZAI|MINIMAX|SILICONFLOW|OLLAMA|LLAMA|VLLM|LMSTUDIO|LITELLM|LLM|AI_GATEWAY`
	forges = `GITHUB|GH|GITLAB|GL|GLAB|GITEA|FORGEJO|BITBUCKET`
)

// usualKey matches the usual names of keys, in any letter case, as Windows does.
var usualKey = lazy.Regexp(`(?i)^(` +
	`(` + providers + `)_(\w+_)?API_KEY|` +
	`(` + forges + `)_(\w+_)?(TOKEN|PAT)|` +
	`(SKILLRUN|ANTHROPIC|CLAUDE_CODE|AZURE_OPENAI|HF|HUGGING_FACE_HUB)_(\w+_)?TOKEN|` +
	`OPENAI_ADMIN_KEY|AZURE_OPENAI_KEY|AWS_BEARER_TOKEN_BEDROCK|` +
	`CI_JOB_TOKEN|CI_REPOSITORY_URL|CI_REGISTRY_PASSWORD|CI_DEPENDENCY_PROXY_PASSWORD|` + // each holds GitLab's job token
	`ACTIONS_RUNTIME_TOKEN|ACTIONS_ID_TOKEN_REQUEST_TOKEN|` +
	`TEMPORAL_(API_KEY|TLS_CLIENT_KEY_DATA|CODEC_AUTH|GRPC_META_AUTHORIZATION)` +
	`)$`)

// ordinaryNames are the variables that most programs need. They hold no key, wherever else they are sent.
var ordinaryNames = []string{"HOME", "HOSTNAME", "LANG", "LOGNAME", "OLDPWD", "PATH", "PWD", "USER", "USERNAME"}

// Keys names the variables that the user's profiles take keys from. The usual names count without being listed.
type Keys []string

// Has reports whether the named variable holds a key.
func (k Keys) Has(name string) bool {
	return usualKey().MatchString(name) || containsFold(k, name) && !containsFold(ordinaryNames, name)
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
