package migrate

// HandBackVariable is the environment variable that `kubemorph back` sets for one refresh. A resource that sets a part of
// an object then records its fields as hashicorp/kubernetes does. Only the provider has the connection to do that.
const HandBackVariable = "KUBEMORPH_HAND_BACK"
