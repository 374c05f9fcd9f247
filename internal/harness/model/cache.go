package model

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
)

// Caching says which fields of Chat Completions and Responses ask a server to cache. Each is refused by some other server.
type Caching string

// The kinds of Caching. The empty one sends no such field.
const (
	CachingOpenAI     Caching = "openai"
	CachingOpenRouter Caching = "openrouter"
	CachingLlamaCpp   Caching = "llamacpp"
)

// minCachedBytes is about 1,024 tokens, the shortest prefix that providers cache.
const minCachedBytes = 4096

// SharedPrefixes returns a hash of each start of the request that other conversations may share, and that
// is long enough to be cached: the tools with the system text, and then all up to [Message.Shared].
func (r Request) SharedPrefixes() (hashes []string) {
	p := r.newPrefix()
	for _, m := range r.Messages {
		if m.Shared > 0 {
			m.Content = m.Content[:m.Shared]
		}
		if p.add(m.Content); (m.Role == RoleSystem || m.Shared > 0) && p.size >= minCachedBytes {
			hashes = append(hashes, p.sum())
		}
	}
	return hashes
}

// CacheKey returns a name that routes requests to the machine that has their prefix. It is the same
// through a conversation, and for conversations that share a long prefix.
func (r Request) CacheKey() string {
	if shared := r.SharedPrefixes(); len(shared) > 0 {
		return shared[len(shared)-1]
	}
	p := r.newPrefix()
	for _, m := range r.Messages {
		if p.add(m.Content); m.Role == RoleUser {
			break
		}
	}
	return p.sum()
}

// A prefix measures and hashes the start of a request.
type prefix struct {
	texts []string
	size  int
}

func (r Request) newPrefix() (p prefix) {
	for _, t := range r.Tools {
		p.add(t.Name, t.Description, string(t.Parameters))
	}
	return p
}

func (p *prefix) add(texts ...string) {
	for _, text := range texts {
		p.texts, p.size = append(p.texts, text), p.size+len(text)
	}
}

func (p *prefix) sum() string {
	h := sha256.New()
	for _, text := range p.texts {
		fmt.Fprint(h, len(text), ":")
		_, _ = io.WriteString(h, text) // a hash cannot fail
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}
