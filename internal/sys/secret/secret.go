// Package secret keeps credentials away from child processes, and out of the addresses that messages show.
//
// A key is the credential of a model or a forge, known by its usual name or by one given to [Hide]. No child
// inherits one unasked. A project's own commands may need other credentials, but a model's get none: see [Filter].
package secret

import (
	"slices"
	"strings"
	"sync"

	"skillrun/internal/text/lazy"
)

const (
	providers = `SKILLRUN|OPENAI|CODEX|ANTHROPIC|CLAUDE|GEMINI|GOOGLE|VERTEX|AZURE|MISTRAL|CODESTRAL|COHERE|CO|GROQ|XAI|GROK|` +
		`DEEPSEEK|OPENROUTER|TOGETHER|TOGETHERAI|FIREWORKS|PERPLEXITY|PERPLEXITYAI|CEREBRAS|SAMBANOVA|DEEPINFRA|NVIDIA|` +
		`HUGGINGFACE|MOONSHOT|KIMI|DASHSCOPE|QWEN|ZHIPU|ZHIPUAI|ZAI|MINIMAX|SILICONFLOW|OLLAMA|LLAMA|VLLM|LMSTUDIO|LITELLM|LLM|AI_GATEWAY`
	forges = `GITHUB|GH|GITLAB|GL|GLAB|GITEA|FORGEJO|BITBUCKET`
)

// Names match in any case, as they do on Windows.
const keyName = `(?i)^(` +
	`(` + providers + `)_(\w+_)?API_KEY|` +
	`(` + forges + `)_(\w+_)?(TOKEN|PAT)|` +
	`(SKILLRUN|ANTHROPIC|CLAUDE_CODE|AZURE_OPENAI|HF|HUGGING_FACE_HUB)_(\w+_)?TOKEN|` +
	`OPENAI_ADMIN_KEY|AZURE_OPENAI_KEY|AWS_BEARER_TOKEN_BEDROCK|` +
	`CI_JOB_TOKEN|CI_REPOSITORY_URL|CI_REGISTRY_PASSWORD|CI_DEPENDENCY_PROXY_PASSWORD|` + // each holds GitLab's job token
	`ACTIONS_RUNTIME_TOKEN|ACTIONS_ID_TOKEN_REQUEST_TOKEN` +
	`)$`

var key = lazy.Regexp(keyName)

// hidden is process-wide, as the environment is.
var hidden sync.Map

// ordinary variables are needed by most programs and hold no key, wherever else they are sent.
var ordinary = []string{"HOME", "HOSTNAME", "LANG", "LOGNAME", "OLDPWD", "PATH", "PWD", "USER", "USERNAME"}

// Hide makes keys of the named variables, for as long as the process lives.
func Hide(names ...string) {
	for _, name := range names {
		name = strings.ToUpper(name)
		if name != "" && !slices.Contains(ordinary, name) {
			hidden.Store(name, true)
		}
	}
}

// IsKey reports whether the named variable is one that holds a model or forge key.
func IsKey(name string) bool {
	_, found := hidden.Load(strings.ToUpper(name))
	return found || key().MatchString(name)
}

// Environ is [os.Environ] without the keys of model providers and forges.
func Environ() []string {
	env, _ := Filter{}.Environ()
	return env
}
