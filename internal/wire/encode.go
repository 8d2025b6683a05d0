package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// unknownValue is the extension that stands for an unknown.
var unknownValue = []byte{0xd4, 0, 0}

// Encode encodes a tree as a value of Terraform's dynamic type, made of objects and tuples with untyped nulls and
// unknowns.
func Encode(tree any) ([]byte, error) {
	encoded, _, err := encodeWithType(tree)
	return encoded, err
}

// FromState converts a value of open type as a state file holds it. It reports false
// unless the value has just the types that Encode would give it, so that none is lost.
func FromState(stored []byte) (tree any, encoded []byte, ok bool) {
	parts, err := SplitState(stored)
	storedType := parts["type"]
	if err != nil || storedType.Format(jsontext.AllowDuplicateNames(true)) != nil {
		return nil, nil, false
	}
	tree, err = payload.Parse(parts["value"])
	if err != nil {
		return nil, nil, false
	}
	encoded, ownType, err := encodeWithType(tree)
	return tree, encoded, err == nil && bytes.Equal(ownType, storedType)
}

// SplitState is Split for an object as a state file holds it.
func SplitState(stored []byte) (map[string]jsontext.Value, error) {
	var parts map[string]jsontext.Value
	err := jsonv2.Unmarshal(stored, &parts, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return parts, err
}

func encodeWithType(tree any) (encoded, typeJSON []byte, err error) {
	var value, whole bytes.Buffer
	e := encoder{values: msgpack.NewEncoder(&value)}
	if err := e.encodeValue(tree); err != nil || tree == nil || tree == (payload.Unknown{}) {
		return value.Bytes(), e.types, err
	}
	whole.Grow(len(e.types) + value.Len() + 8)
	outer := msgpack.NewEncoder(&whole)
	err = errors.Join(outer.EncodeArrayLen(2), outer.EncodeBytes(e.types), outer.Encode(msgpack.RawMessage(value.Bytes())))
	return whole.Bytes(), e.types, err
}

// encoder writes a value and its type side by side.
type encoder struct {
	values *msgpack.Encoder
	types  []byte
}

func (e *encoder) appendType(text string) { e.types = append(e.types, text...) }

func (e *encoder) encodeValue(tree any) error {
	switch tree := tree.(type) {
	case nil:
		e.appendType(`"dynamic"`)
		return e.values.EncodeNil()
	case payload.Unknown:
		e.appendType(`"dynamic"`)
		return e.values.Encode(msgpack.RawMessage(unknownValue))
	case string:
		e.appendType(`"string"`)
		return e.values.EncodeString(tree)
	case bool:
		e.appendType(`"bool"`)
		return e.values.EncodeBool(tree)
	case json.Number:
		e.appendType(`"number"`)
		if whole, err := tree.Int64(); err == nil {
			return e.values.EncodeInt(whole)
		}
		return e.values.EncodeString(string(tree))
	case map[string]any:
		return e.encodeFields(tree)
	case []any:
		return e.encodeItems(tree)
	}
	return fmt.Errorf("a %T is not part of a JSON tree", tree)
}

func (e *encoder) encodeFields(fields map[string]any) error {
	e.appendType(`["object",{`)
	defer e.appendType(`}]`)
	if err := e.values.EncodeMapLen(len(fields)); err != nil {
		return err
	}
	for i, key := range slices.Sorted(maps.Keys(fields)) {
		if i > 0 {
			e.appendType(",")
		}
		var err error
		e.types, err = jsontext.AppendQuote(e.types, key)
		e.appendType(":")
		if err := errors.Join(err, e.values.EncodeString(key), e.encodeValue(fields[key])); err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) encodeItems(items []any) error {
	e.appendType(`["tuple",[`)
	defer e.appendType(`]]`)
	err := e.values.EncodeArrayLen(len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		if i > 0 {
			e.appendType(",")
		}
		err = e.encodeValue(items[i])
	}
	return err
}
