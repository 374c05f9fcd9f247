package settings

import (
	"cmp"
	"strings"

	"skillrun/internal/harness/model"
)

// cachingAt returns how the profile's server, on a host, is asked to cache.
func (p profile) cachingAt(host string) model.Caching {
	under := func(domain string) bool { return strings.HasSuffix("."+strings.ToLower(host), "."+domain) }
	switch {
	case under("openrouter.ai"), p.caching == model.CachingOpenRouter:
		return model.CachingOpenRouter
	case under("api.openai.com"), under("openai.azure.com"), under("services.ai.azure.com"), under("cognitiveservices.azure.com"):
		return model.CachingOpenAI
	case p.api == "responses": // the key is a part of this API
		return cmp.Or(p.caching, model.CachingOpenAI)
	}
	return p.caching
}
