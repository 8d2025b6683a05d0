package sequence

import (
	"maps"
	"testing"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
)

type arguments = map[string]cty.Value

// codec carries one schema's values over the wire, and into the state file.
type codec struct {
	t      *testing.T
	schema *proto.Schema
	cty.Type
}

func newCodec(t *testing.T, schema *proto.Schema) codec {
	text, err := schema.ValueType().MarshalJSON() //nolint:staticcheck // It is how the protocol sends types.
	require.NoError(t, err)
	valueType, err := ctyjson.UnmarshalType(text)
	require.NoError(t, err)
	return codec{t, schema, valueType}
}

func (c codec) null() cty.Value { return cty.NullVal(c.Type) }

// object fills in what a configuration leaves out.
func (c codec) object(given arguments) cty.Value {
	all := arguments{}
	for name, valueType := range c.AttributeTypes() {
		all[name] = cty.NullVal(valueType)
	}
	for _, block := range c.schema.Block.BlockTypes {
		all[block.TypeName] = cty.ListValEmpty(c.AttributeType(block.TypeName).ElementType())
	}
	maps.Copy(all, given)
	return cty.ObjectVal(all)
}

func (c codec) encode(value cty.Value) *proto.DynamicValue {
	packed, err := msgpack.Marshal(value, c.Type)
	require.NoError(c.t, err)
	return &proto.DynamicValue{MsgPack: packed}
}

func (c codec) decode(encoded *proto.DynamicValue) cty.Value {
	value, err := msgpack.Unmarshal(encoded.MsgPack, c.Type)
	require.NoError(c.t, err)
	return value
}

func (c codec) store(value cty.Value) []byte {
	text, err := ctyjson.Marshal(value, c.Type)
	require.NoError(c.t, err)
	return text
}
