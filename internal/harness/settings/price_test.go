package settings

import (
	"fmt"
	"testing"

	"skillrun/internal/harness/model"
)

func TestAPriceCountsTheCache(t *testing.T) {
	s := load(t, table{"settings.yaml": `prices:
  claude-x: {input: 10, output: 100}
  gpt-5.6: {input: 10, output: 100}
  other: {input: 10, output: 100}
  claude-y: {input: 10, cached: 2, cache_write: 20, output: 100}
`}, nil)
	used := model.Usage{InputTokens: 6e6, CachedTokens: 2e6, CacheWriteTokens: 3e6, OutputTokens: 1e6}
	for name, want := range map[string]float64{"claude-x": 149.5, "gpt-5.6": 149.5, "other": 167.5, "claude-y": 174} {
		for _, api := range []string{"chat", "anthropic"} {
			c, err := s.Run(name, "http://own.test", api)
			equal(t, fmt.Sprint(name, c.Price.Of(used), err), fmt.Sprint(name, want, nil))
		}
	}
}

func TestOnlyKnownServersAreAskedToCache(t *testing.T) {
	for address, want := range map[string]model.Caching{
		"https://api.openai.com/v1":               model.CachingOpenAI,
		"https://Mine.openai.azure.com/openai/v1": model.CachingOpenAI,
		"https://openrouter.ai/api/v1":            model.CachingOpenRouter,
		"https://notopenrouter.ai/v1":             "",
		"http://localhost:8000/v1":                "",
	} {
		e, err := profile{baseURL: address}.endpoint("m", nil)
		equal(t, fmt.Sprint(address, e.Caching, err), fmt.Sprint(address, want, nil))
	}
}
