terraform import helm_release.shop NAMESPACE/NAME
