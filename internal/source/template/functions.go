package template

import (
	"crypto"
	"encoding/base64"
	"encoding/hex"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/collection"
	cryptofuncs "github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/filesystem"
	"github.com/hashicorp/go-cty-funcs/uuid"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

const workingDirectory = "."

var expandPath = filesystem.PathExpandFunc

// functions returns all but templatefile.
func functions() map[string]function.Function {
	inBase64 := base64.StdEncoding.EncodeToString
	return map[string]function.Function{
		"abs":              stdlib.AbsoluteFunc,
		"abspath":          filesystem.AbsPathFunc,
		"base64decode":     encoding.Base64DecodeFunc,
		"base64encode":     encoding.Base64EncodeFunc,
		"base64gzip":       base64Gzip,
		"base64sha256":     digestOf(bytesOf, crypto.SHA256, inBase64),
		"base64sha512":     digestOf(bytesOf, crypto.SHA512, inBase64),
		"basename":         filesystem.BasenameFunc,
		"bcrypt":           cryptofuncs.BcryptFunc,
		"can":              tryfunc.CanFunc,
		"ceil":             stdlib.CeilFunc,
		"chomp":            stdlib.ChompFunc,
		"chunklist":        stdlib.ChunklistFunc,
		"cidrhost":         cidr.HostFunc,
		"cidrnetmask":      cidr.NetmaskFunc,
		"cidrsubnet":       cidr.SubnetFunc,
		"cidrsubnets":      cidr.SubnetsFunc,
		"coalesce":         collection.CoalesceFunc,
		"coalescelist":     stdlib.CoalesceListFunc,
		"compact":          stdlib.CompactFunc,
		"concat":           stdlib.ConcatFunc,
		"contains":         stdlib.ContainsFunc,
		"csvdecode":        stdlib.CSVDecodeFunc,
		"dirname":          filesystem.DirnameFunc,
		"distinct":         stdlib.DistinctFunc,
		"element":          stdlib.ElementFunc,
		"file":             filesystem.MakeFileFunc(workingDirectory, false),
		"filebase64":       filesystem.MakeFileFunc(workingDirectory, true),
		"filebase64sha256": digestOf(readFile, crypto.SHA256, inBase64),
		"filebase64sha512": digestOf(readFile, crypto.SHA512, inBase64),
		"fileexists":       filesystem.MakeFileExistsFunc(workingDirectory),
		"filemd5":          digestOf(readFile, crypto.MD5, hex.EncodeToString),
		"fileset":          filesystem.MakeFileSetFunc(workingDirectory),
		"filesha1":         digestOf(readFile, crypto.SHA1, hex.EncodeToString),
		"filesha256":       digestOf(readFile, crypto.SHA256, hex.EncodeToString),
		"filesha512":       digestOf(readFile, crypto.SHA512, hex.EncodeToString),
		"flatten":          stdlib.FlattenFunc,
		"floor":            stdlib.FloorFunc,
		"format":           stdlib.FormatFunc,
		"formatdate":       stdlib.FormatDateFunc,
		"formatlist":       stdlib.FormatListFunc,
		"indent":           stdlib.IndentFunc,
		"index":            indexOf,
		"join":             stdlib.JoinFunc,
		"jsondecode":       stdlib.JSONDecodeFunc,
		"jsonencode":       stdlib.JSONEncodeFunc,
		"keys":             stdlib.KeysFunc,
		"length":           length,
		"list":             list,
		"log":              stdlib.LogFunc,
		"lookup":           lookUp,
		"lower":            stdlib.LowerFunc,
		"map":              mapOfPairs,
		"matchkeys":        matchKeys,
		"max":              stdlib.MaxFunc,
		"md5":              cryptofuncs.Md5Func,
		"merge":            stdlib.MergeFunc,
		"min":              stdlib.MinFunc,
		"parseint":         stdlib.ParseIntFunc,
		"pathexpand":       expandPath,
		"pow":              stdlib.PowFunc,
		"range":            stdlib.RangeFunc,
		"regex":            stdlib.RegexFunc,
		"regexall":         stdlib.RegexAllFunc,
		"replace":          replace,
		"reverse":          stdlib.ReverseListFunc,
		"rsadecrypt":       cryptofuncs.RsaDecryptFunc,
		"setintersection":  stdlib.SetIntersectionFunc,
		"setproduct":       stdlib.SetProductFunc,
		"setsubtract":      stdlib.SetSubtractFunc,
		"setunion":         stdlib.SetUnionFunc,
		"sha1":             cryptofuncs.Sha1Func,
		"sha256":           cryptofuncs.Sha256Func,
		"sha512":           cryptofuncs.Sha512Func,
		"signum":           stdlib.SignumFunc,
		"slice":            stdlib.SliceFunc,
		"sort":             stdlib.SortFunc,
		"split":            stdlib.SplitFunc,
		"strrev":           stdlib.ReverseFunc,
		"substr":           stdlib.SubstrFunc,
		"timeadd":          stdlib.TimeAddFunc,
		"timestamp":        timestamp,
		"title":            stdlib.TitleFunc,
		"tobool":           stdlib.MakeToFunc(cty.Bool),
		"tolist":           toList,
		"tomap":            toMap,
		"tonumber":         stdlib.MakeToFunc(cty.Number),
		"toset":            stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
		"tostring":         stdlib.MakeToFunc(cty.String),
		"transpose":        transpose,
		"trim":             stdlib.TrimFunc,
		"trimprefix":       stdlib.TrimPrefixFunc,
		"trimspace":        stdlib.TrimSpaceFunc,
		"trimsuffix":       stdlib.TrimSuffixFunc,
		"try":              tryfunc.TryFunc,
		"upper":            stdlib.UpperFunc,
		"urlencode":        encoding.URLEncodeFunc,
		"uuid":             uuid.V4Func,
		"uuidv5":           uuid.V5Func,
		"values":           stdlib.ValuesFunc,
		"yamldecode":       ctyyaml.YAMLDecodeFunc,
		"yamlencode":       ctyyaml.YAMLEncodeFunc,
		"zipmap":           stdlib.ZipmapFunc,
	}
}

// define returns a function whose result has whatever type its implementation gives it. Rest, if not nil, takes any further arguments.
func define(types []cty.Type, rest *function.Parameter, implementation func(args []cty.Value) (cty.Value, error)) function.Function {
	parameters := make([]function.Parameter, len(types))
	for i, t := range types {
		parameters[i] = function.Parameter{Name: "argument", Type: t}
	}
	return function.New(&function.Spec{
		Params: parameters, VarParam: rest, Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return implementation(args) },
	})
}
