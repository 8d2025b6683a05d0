package typed

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/credentials"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// credential declares a resource that asks the cluster once for a token or a certificate. It leaves no object in the
// cluster, so it has nothing to read or delete.
type credential struct {
	types     []string
	kind, doc string
	fields    func() attr.Fields
	timeouts  timeouts
	// obtain returns the request as the server answered it, and the results.
	obtain func(ctx context.Context, r request, words object.Vocabulary, manifest map[string]any) (answer, results map[string]any, err error)
}

var credentialTypes = []credential{
	{
		types: []string{"token_request_v1"}, kind: "ServiceAccount", fields: tokenFields, obtain: obtainToken,
		doc: "A token of the ServiceAccount that metadata names. It is stored in the state and never renewed; the ephemeral resource does neither.",
	},
	{
		types: withV1Alias("certificate_signing_request"), kind: "CertificateSigningRequest", fields: certificateFields, obtain: obtainCertificate,
		doc:      "A certificate that one of the cluster's signers issues. The request is deleted once it is answered.",
		timeouts: timeouts{schema.TimeoutCreate: 5 * time.Minute},
	},
}

func (c credential) resource() *schema.Resource {
	keepPlan := func(_ context.Context, r request) error { return store(r.d, nil) }
	resource := plainResource(c.doc, c.fields, c.timeouts, steps{create: c.issueCredential, update: keepPlan})
	resource.ValidateRawResourceConfigFuncs = validator(func(_ context.Context, config map[string]any) error {
		return cmp.Or(c.fields().Validate(config), c.timeouts.validateConfig(config), requireName(config, c.kind))
	})
	return resource
}

func (c credential) issueCredential(ctx context.Context, r request) error {
	fields := c.fields()
	answer, results, err := c.obtain(ctx, r, object.TypedVocabulary(fields.Argument), fields.Object(r.plan, nil))
	if err != nil {
		return err
	}
	shown := fields.Show(answer, r.plan, attr.Authors{})
	maps.Copy(shown, results)
	r.d.SetId(idOf(cluster.RefOf(answer)))
	return store(r.d, shown)
}

func requestMetadata(more ...attr.Field) attr.Field {
	return attr.Block("metadata", metadataDoc, slices.Concat(commonMetadata(), nameFields(attr.PathSegment).Replacing(), more)...).Required()
}

func tokenFields() attr.Fields {
	return attr.Fields{
		requestMetadata(namespaceField().Default(defaultNamespace)),
		attr.Block("spec", "What the token is good for.",
			attr.List("audiences", attr.String, "Whom it is for, if not the API server.").Sticky(),
			number("expiration_seconds", "How long it lasts, at least 600. The server's default is 3600.").Sticky().Check(attr.Between(600, 1<<32).Or("0")),
			attr.Block("bound_object_ref", "A Pod, Secret or Node whose deletion ends it.",
				text("api_version", "The object's apiVersion."), text("kind", "The object's kind."),
				text("name", "The object's name."), text("uid", "The object's uid.").Sticky()).Sticky(),
		).Sticky().Replaces(),
		text("token", "The token.").Sensitive().Local().ReadOnly(),
	}
}

func obtainToken(ctx context.Context, r request, words object.Vocabulary, manifest map[string]any) (answer, results map[string]any, err error) {
	answer, err = credentials.Token(ctx, r.client, words, payload.Meta(manifest, "namespace"), payload.Meta(manifest, "name"), payload.Object(manifest, "spec"))
	// Put the configured values over the response. The server may shorten the token's lifetime, but the state must
	// match the configuration.
	answer = payload.Object(morph.Merge(answer, manifest, nil))
	return answer, map[string]any{"token": payload.Text(answer, "status", "token")}, err
}

func certificateFields() attr.Fields {
	return attr.Fields{
		requestMetadata(),
		attr.Block("spec", "What is asked for.",
			attr.Value("request", attr.Bytes, "The PEM of the certificate request.").Required(),
			text("signer_name", "The signer, such as kubernetes.io/kube-apiserver-client.").Sticky(),
			attr.Set("usages", attr.String, `What the key is for, such as "client auth".`),
			number("expiration_seconds", "How long the certificate should last, at least 600."),
		).Required().Replaces(),
		boolean("auto_approve", "Approves the request. Otherwise somebody else must.").Default(true).Local().Replaces(),
		text("certificate", "The PEM of the certificate.").Local().ReadOnly(),
	}
}

func obtainCertificate(ctx context.Context, r request, words object.Vocabulary, manifest map[string]any) (answer, results map[string]any, err error) {
	signed, err := credentials.Certificate(ctx, r.client, words, manifest, r.plan["auto_approve"] == true)
	// Copy only the name, UID and resourceVersion. The request has been deleted, so what others added to it does not
	// matter.
	for _, field := range []string{"name", "uid", "resourceVersion"} {
		manifest = payload.With(manifest, payload.Meta(signed.Request, field), "metadata", field)
	}
	return manifest, map[string]any{"certificate": signed.Certificate}, err
}
