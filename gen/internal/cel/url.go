package cel

// urlKind is held as the URL's text. Unlike on the server, a host's escapes of
// bytes outside ASCII are not decoded.
const urlKind kind = "URL"

var urlFunctions = []function{
	{"isURL", kinds{stringKind}, helper(boolType, "isURL")},
	{"url", kinds{stringKind}, checkedHelper(&celType{kind: urlKind}, "canParseURL", "asString")},
	{"getScheme", kinds{urlKind}, helper(stringType, "urlScheme")},
	{"getHost", kinds{urlKind}, helper(stringType, "urlHost")},
	{"getHostname", kinds{urlKind}, helper(stringType, "urlHostname")},
	{"getPort", kinds{urlKind}, helper(stringType, "urlPort")},
	{"getEscapedPath", kinds{urlKind}, helper(stringType, "urlEscapedPath")},
	{"getQuery", kinds{urlKind}, helper(&celType{kind: mapKind, key: stringType, elem: listOf(stringType)}, "urlQuery")},
}
