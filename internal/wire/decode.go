// Package wire converts values of open type directly between Terraform's msgpack
// encoding and JSON trees. It gives the same results as going through tftypes and
// package payload, which checks each value again at every level above it, and so
// took most of the provider's time on large objects.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strconv"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Split returns the encoded attributes of an encoded object, or nil for null.
func Split(object []byte) (map[string]msgpack.RawMessage, error) {
	var attributes map[string]msgpack.RawMessage
	err := msgpack.Unmarshal(object, &attributes)
	for name, raw := range attributes {
		if len(raw) == 0 {
			attributes[name] = []byte{msgpcode.Nil}
		}
	}
	return attributes, err
}

// Join is the reverse of Split.
func Join(attributes map[string]msgpack.RawMessage) ([]byte, error) {
	return msgpack.Marshal(attributes)
}

// IsNull reports whether a value is null, which is encoded alike for every type.
func IsNull(encoded []byte) bool { return len(encoded) == 1 && encoded[0] == msgpcode.Nil }

// Decode reads a value of Terraform's dynamic type, whose encoding includes the concrete type.
func Decode(encoded []byte) (any, error) {
	return decoder{msgpack.NewDecoder(bytes.NewReader(encoded))}.decodeValue("dynamic")
}

// decoder reads msgpack values. Its methods take the value's type as a JSON tree. The type is needed only to recognise
// a number that was encoded as a string, and a nested dynamic value.
type decoder struct{ *msgpack.Decoder }

func (d decoder) decodeValue(t any) (any, error) {
	code, err := d.PeekCode()
	switch {
	case err != nil:
		return nil, err
	case code == msgpcode.Nil:
		return nil, d.Skip()
	case msgpcode.IsExt(code):
		return payload.Unknown{}, d.Skip()
	}
	if collection, ok := t.([]any); ok && len(collection) >= 2 {
		if collection[0] == "object" || collection[0] == "map" {
			return d.decodeFields(collection[0] == "object", collection[1])
		}
		return d.decodeItems(collection[0] == "tuple", collection[1])
	}
	switch t {
	case "dynamic":
		return d.decodeDynamic()
	case "number":
		return d.decodeNumber(code)
	case "bool":
		return d.DecodeBool()
	}
	return d.DecodeString()
}

func (d decoder) decodeDynamic() (any, error) {
	if _, err := d.DecodeArrayLen(); err != nil {
		return nil, err
	}
	text, err := d.DecodeBytes()
	if err != nil {
		return nil, err
	}
	t, err := payload.Parse(text)
	if err != nil {
		return nil, err
	}
	return d.decodeValue(t)
}

func (d decoder) decodeFields(eachTyped bool, t any) (any, error) {
	types, _ := t.(map[string]any)
	count, err := d.DecodeMapLen()
	fields := make(map[string]any, len(types))
	for i := 0; i < count && err == nil; i++ {
		var key string
		key, err = d.DecodeString()
		if eachTyped {
			t = types[key]
		}
		if err == nil {
			fields[key], err = d.decodeValue(t)
		}
	}
	return fields, err
}

func (d decoder) decodeItems(eachTyped bool, t any) (any, error) {
	types, _ := t.([]any)
	count, err := d.DecodeArrayLen()
	if eachTyped && count != len(types) {
		return nil, errors.New("a tuple does not match its type")
	}
	items := make([]any, 0, len(types))
	for i := 0; i < count && err == nil; i++ {
		if eachTyped {
			t = types[i]
		}
		var item any
		item, err = d.decodeValue(t)
		items = append(items, item)
	}
	return items, err
}

func (d decoder) decodeNumber(code byte) (any, error) {
	switch {
	case msgpcode.IsString(code):
		text, err := d.DecodeString()
		if err != nil {
			return nil, err
		}
		return payload.Parse([]byte(text))
	case code == msgpcode.Float || code == msgpcode.Double:
		fraction, err := d.DecodeFloat64()
		if err != nil || math.IsInf(fraction, 0) {
			return nil, errors.Join(err, errors.New("a number is too large for JSON"))
		}
		return payload.Parse(strconv.AppendFloat(nil, fraction, 'f', -1, 64))
	case code == msgpcode.Uint64:
		whole, err := d.DecodeUint64()
		return json.Number(strconv.FormatUint(whole, 10)), err
	}
	whole, err := d.DecodeInt64()
	return json.Number(strconv.FormatInt(whole, 10)), err
}
