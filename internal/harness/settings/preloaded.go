package settings

import "os"

// A Preloaded holds settings that are loaded already. A public configuration embeds one under an
// unexported name, so that our own programs can pass their settings in while its API shows no internal type.
type Preloaded struct{ loaded *Settings }

func (s *Preloaded) preloaded() *Preloaded { return s }

// Provide puts settings in a configuration that embeds a Preloaded.
func Provide(config interface{ preloaded() *Preloaded }, s *Settings) { config.preloaded().loaded = s }

// ProvidedOrLoad returns the preloaded settings, or else loads them.
func ProvidedOrLoad(s Preloaded, configDir, home string) (*Settings, error) {
	if s.loaded != nil {
		return s.loaded, nil
	}
	return Load(configDir, home, os.Getenv)
}
