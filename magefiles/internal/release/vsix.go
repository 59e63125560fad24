package release

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"path"
	"strings"
)

const vsixManifest = `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="%s" Version="%s" Publisher="%s"/>
    <DisplayName>%s</DisplayName>
    <Description xml:space="preserve">%s</Description>
    <Properties><Property Id="Microsoft.VisualStudio.Code.Engine" Value="%s"/></Properties>
    <License>extension/LICENSE.txt</License>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/>
    <Asset Type="Microsoft.VisualStudio.Services.Content.Details" Path="extension/README.md" Addressable="true"/>
    <Asset Type="Microsoft.VisualStudio.Services.Content.License" Path="extension/LICENSE.txt" Addressable="true"/>
  </Assets>
</PackageManifest>
`

// vsixTypes gives a type to each ending, as the format requires.
const vsixTypes = `<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".js" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".md" ContentType="text/markdown"/>
  <Default Extension=".txt" ContentType="text/plain"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
`

// vsix packs an extension's files with its package.json, in which it sets the version. A file without an ending gets .txt.
func vsix(packageJSON []byte, version string, files []member) ([]byte, error) {
	var fields map[string]json.RawMessage
	var about struct {
		Name, Publisher, DisplayName, Description string
		Engines                                   struct{ VSCode string }
	}
	if err := cmp.Or(json.Unmarshal(packageJSON, &fields), json.Unmarshal(packageJSON, &about)); err != nil {
		return nil, fmt.Errorf("cannot read the extension's package.json: %w", err)
	}
	version = strings.TrimPrefix(version, "v")
	fields["version"] = fmt.Appendf(nil, "%q", version)
	packageJSON, err := json.MarshalIndent(fields, "", "  ")
	if err != nil {
		return nil, err
	}
	text := html.EscapeString
	manifest := fmt.Appendf(nil, vsixManifest,
		text(about.Name), version, text(about.Publisher), text(about.DisplayName), text(about.Description), text(about.Engines.VSCode))
	members := []member{
		{"extension.vsixmanifest", 0o644, manifest},
		{"[Content_Types].xml", 0o644, []byte(vsixTypes)},
		{"extension/package.json", 0o644, packageJSON},
	}
	for _, file := range files {
		if path.Ext(file.name) == "" {
			file.name += ".txt"
		}
		file.name = "extension/" + file.name
		members = append(members, file)
	}
	var archive bytes.Buffer
	err = writeZip(&archive, members)
	return archive.Bytes(), err
}
