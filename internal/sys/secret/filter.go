package secret

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
)

// A Filter says which variables a child process inherits. The zero value holds back the keys with the usual names.
type Filter struct {
	Keys        Keys     // more keys to hold back
	Credentials bool     // also hold back whatever looks like a credential
	Pass        []string // the names of variables to pass on, whatever they hold
}

var (
	// proxyOrRegistry matches the names of proxies and package indexes. Without one of these a program would bypass
	// the proxy or use a public registry, so the variable loses only its login.
	proxyOrRegistry = lazy.Regexp(`(?i)(PROXY|INDEX|INDEX_URL|REGISTRY)$`)
	gitConfig       = lazy.Regexp(`^GIT_CONFIG_(KEY|VALUE)_(\d+)$`)
)

// Environ returns what a child inherits of [os.Environ], and the names of what is held back.
func (f Filter) Environ() (env, held []string) {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if !f.withholds(name, value) {
			env = append(env, entry)
			continue
		}
		if value != "" {
			held = append(held, name)
		}
		switch public := login().ReplaceAllString(value, "$1"); {
		case gitConfig().MatchString(name): // git refuses to start if one of them is missing
			env = append(env, name+"=skillrun.withheld")
		case proxyOrRegistry().MatchString(name) && strings.Contains(value, "://") && !f.Keys.isCredential(name, public):
			env = append(env, name+"="+public)
		}
	}
	slices.Sort(held)
	return env, held
}

func (f Filter) withholds(name, value string) bool {
	switch {
	case containsFold(f.Pass, name):
		return false
	case !f.Credentials:
		return f.Keys.Has(name)
	}
	if pair := gitConfig().FindStringSubmatch(name); pair != nil {
		key := os.Getenv("GIT_CONFIG_KEY_" + pair[2])
		return holdsCredential(key + "=" + os.Getenv("GIT_CONFIG_VALUE_"+pair[2]))
	}
	return f.Keys.isCredential(name, value)
}

// loginVariables maps the programs that are known to log in through variables to the prefixes of those variables' names.
var loginVariables = map[string]string{
	"gh hub goreleaser":            "GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN",
	"glab":                         "GITLAB_TOKEN GITLAB_ACCESS_TOKEN GLAB_ GL_TOKEN CI_JOB_TOKEN",
	"aws cdk sam":                  "AWS_",
	"az":                           "AZURE_CLIENT_ AZURE_STORAGE_ AZURE_DEVOPS_",
	"gcloud gsutil bq":             "GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_",
	"terraform tofu pulumi":        "TF_ PULUMI_ AWS_ ARM_ GOOGLE_CREDENTIALS GOOGLE_APPLICATION_CREDENTIALS",
	"npm npx pnpm yarn":            "NPM_ NODE_AUTH_TOKEN YARN_",
	"pip pip3 uv poetry twine":     "PIP_ UV_ POETRY_ TWINE_",
	"cargo":                        "CARGO_",
	"go":                           "GOPROXY",
	"curl wget":                    "HTTP_PROXY HTTPS_PROXY ALL_PROXY",
	"psql pg_dump pg_restore":      "PG DATABASE_URL",
	"mysql mysqldump mariadb":      "MYSQL_",
	"redis-cli":                    "REDISCLI_",
	"docker podman":                "DOCKER_ REGISTRY_",
	"temporal":                     "TEMPORAL_",
	"vault":                        "VAULT_",
	"hf huggingface-cli":           "HF_",
	"heroku fly flyctl":            "HEROKU_ FLY_",
	"vercel netlify wrangler":      "VERCEL_ NETLIFY_ CLOUDFLARE_",
	"skillrun claude codex gemini": "SKILLRUN_ ANTHROPIC_ CLAUDE_ OPENAI_ GEMINI_",
}

var word = lazy.Regexp(`\w+(-[a-z]+)?`)

// Advice explains the failure of a script that may have needed a variable that is held back: it runs a
// program that is known to, or it or its output names one. Otherwise the advice is empty.
func (f Filter) Advice(script, output string) string {
	_, held := f.Environ()
	words := word().FindAllString(script, -1)
	var prefixes []string
	for programs, variables := range loginVariables {
		if slices.ContainsFunc(strings.Fields(programs), func(program string) bool { return slices.Contains(words, program) }) {
			prefixes = append(prefixes, strings.Fields(variables)...)
		}
	}
	words = append(words, word().FindAllString(output, -1)...)
	held = slices.DeleteFunc(held, func(name string) bool {
		known := slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(name), prefix) })
		return !known && !slices.Contains(words, name)
	})
	if len(held) == 0 {
		return ""
	}
	return fmt.Sprintf("skillrun held back %s from a command that then failed; if it needs that, add --pass-env %s",
		strings.Join(held, ", "), strings.Join(held, ","))
}
