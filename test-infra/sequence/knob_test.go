package sequence

import (
	"encoding/base64"
	"strings"
)

// A knob is a path and the JSON values for it. Null leaves the key out, and then the server has fallback there.
type knob struct {
	path     string
	values   []string
	fallback any
	// mutate, if set, is what admission makes of a value.
	mutate func(value any) any
}

func knobOf(path string, values ...string) knob { return knob{path: path, values: values} }

func text(path string) knob { return knobOf(path, `"a"`, `"b"`, `""`, `null`) }

func word(path string) knob { return knobOf(path, `"a"`, `"b"`, `"c"`) }

func (k knob) or(fallback any) knob {
	k.fallback = fallback
	return k
}

func (k knob) isScalar() bool { return !strings.ContainsAny(k.values[0][:1], "[{") }

// storedPath is where the server keeps the value.
func (k knob) storedPath() string { return strings.Replace(k.path, "stringData.", "data.", 1) }

func (k knob) live(tree any) any { return at(tree, k.storedPath()) }

// stored returns a value as the server keeps it.
func (k knob) stored(value any) any {
	if k.mutate != nil {
		return k.mutate(value)
	}
	if plain, ok := value.(string); ok && k.storedPath() != k.path {
		return base64.StdEncoding.EncodeToString([]byte(plain))
	}
	return value
}
