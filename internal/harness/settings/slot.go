package settings

import "os"

// A Slot holds settings that are loaded already. A public configuration embeds one under an
// unexported name, so that our own programs can pass their settings in while its API shows no internal type.
type Slot struct{ loaded *Settings }

func (s *Slot) slot() *Slot { return s }

// Provide puts settings in a configuration that embeds a Slot.
func Provide(config interface{ slot() *Slot }, s *Settings) { config.slot().loaded = s }

// ProvidedOrLoad returns the settings in a slot, or else loads them.
func ProvidedOrLoad(s Slot, configDir, home string) (*Settings, error) {
	if s.loaded != nil {
		return s.loaded, nil
	}
	return Load(configDir, home, os.Getenv)
}
