package tfprotov6

import (
	"fmt"
	"slices"
	"sync"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/wire"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file moves attributes in and out of the protocol one by one, so that an
// unchanged one is copied as it came. Those of open type can be large, and take the direct way.

// valueTypes holds each schema's type, which the library computes again at every call.
var valueTypes sync.Map

func attributeTypes(schema *proto.Schema) map[string]tftypes.Type {
	known, ok := valueTypes.Load(schema)
	if !ok {
		known, _ = valueTypes.LoadOrStore(schema, schema.ValueType())
	}
	object, _ := known.(tftypes.Object)
	return object.AttributeTypes
}

func decode(encoded *proto.DynamicValue, schema *proto.Schema) (attributes, error) {
	if encoded == nil {
		return nil, nil
	}
	if encoded.MsgPack == nil {
		return decodeStored(&proto.RawState{JSON: encoded.JSON}, schema)
	}
	parts, err := wire.Split(encoded.MsgPack)
	if err != nil || parts == nil {
		return nil, err
	}
	all := make(attributes, len(parts))
	for name, declared := range attributeTypes(schema) {
		tree, err := decodeValue(parts[name], declared)
		if err != nil {
			return nil, problem.New("Invalid value", "%s cannot be sent to Kubernetes: %w.", name, err)
		}
		all[name] = attribute{tree: tree, encoded: parts[name]}
	}
	return all, nil
}

func decodeValue(encoded []byte, declared tftypes.Type) (any, error) {
	if declared.Is(dynamic) || wire.IsNull(encoded) {
		return wire.Decode(encoded)
	}
	value, err := proto.DynamicValue{MsgPack: encoded}.Unmarshal(declared)
	if err != nil {
		return nil, err
	}
	return payload.Decode(value)
}

// decodeStored reads a state file's attributes. One that is missing is null, and one that the schema lacks is dropped.
func decodeStored(stored *proto.RawState, schema *proto.Schema) (attributes, error) {
	// A decoder's complaint may quote a value.
	damaged := problem.New("The state is damaged",
		"This resource's stored attributes cannot be read. Restore the state from a backup, or remove the resource from the state and import it.")
	if stored == nil {
		return nil, damaged
	}
	parts, err := wire.SplitState(stored.JSON)
	if err != nil {
		return nil, damaged
	}
	if parts == nil {
		return nil, nil
	}
	all := attributes{}
	for name, declared := range attributeTypes(schema) {
		all[name], err = storedValue(parts[name], declared)
		if err != nil {
			return nil, damaged
		}
	}
	return all, nil
}

func storedValue(stored []byte, declared tftypes.Type) (result attribute, err error) {
	if stored == nil || string(stored) == "null" {
		return attribute{}, nil
	}
	if exact, ok := exactValue(stored, declared); ok {
		return exact, nil
	}
	// The library panics on some values that don't match their type.
	err = problem.Guard(func() error {
		lenient := proto.UnmarshalOpts{ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true}}
		value, err := proto.RawState{JSON: stored}.UnmarshalWithOpts(declared, lenient)
		if err != nil {
			return err
		}
		result.tree, err = payload.Decode(value)
		if err == nil {
			result.encoded, err = encodeValue(value, declared)
		}
		return err
	})
	return result, err
}

// exactValue is the quick way for a stored value that needs no conversion to have its type.
func exactValue(stored []byte, declared tftypes.Type) (_ attribute, ok bool) {
	if declared.Is(dynamic) {
		tree, encoded, ok := wire.FromState(stored)
		return attribute{tree: tree, encoded: encoded}, ok
	}
	tree, err := payload.Parse(stored)
	if err != nil {
		return attribute{}, false
	}
	value, err := payload.EncodeLike(tree, declared)
	return attribute{tree: tree}, err == nil && value.Type().Equal(declared)
}

// encode fills in what is absent as Terraform would: a list or set of blocks as an empty one, anything else as null.
func (a attributes) encode(schema *proto.Schema) (*proto.DynamicValue, error) {
	var parts map[string]msgpack.RawMessage
	if a != nil {
		parts = map[string]msgpack.RawMessage{}
		for name, declared := range attributeTypes(schema) {
			value := a[name]
			isList := func(b *nested) bool {
				return b.TypeName == name && b.Nesting != proto.SchemaNestedBlockNestingModeSingle
			}
			if value.tree == nil && slices.ContainsFunc(schema.Block.BlockTypes, isList) {
				value = attribute{tree: []any{}}
			}
			var err error
			parts[name], err = value.encode(declared)
			if err != nil {
				return nil, fmt.Errorf("encoding %s: %w", name, err)
			}
		}
	}
	joined, err := wire.Join(parts)
	return &proto.DynamicValue{MsgPack: joined}, err
}

func (a attribute) encode(declared tftypes.Type) ([]byte, error) {
	if a.encoded != nil && !a.edited {
		return a.encoded, nil
	}
	tree, like := payload.NFC(a.tree), declared
	switch {
	case a.encoded != nil:
		original, err := proto.DynamicValue{MsgPack: a.encoded}.Unmarshal(declared)
		if err != nil {
			return nil, err
		}
		like = original.Type()
	case declared.Is(dynamic) || a.tree == nil:
		return wire.Encode(tree)
	}
	value, err := payload.EncodeLike(tree, like)
	if err != nil {
		return nil, err
	}
	return encodeValue(value, declared)
}

func encodeValue(value tftypes.Value, declared tftypes.Type) ([]byte, error) {
	encoded, err := proto.NewDynamicValue(declared, value)
	return encoded.MsgPack, err
}
