package main

import (
	"cmp"
	"fmt"
	"strings"
)

// regions are DuckDuckGo's, each a country and then a language. A country's usual language comes first.
const regions = "ar-es at-de au-en be-nl be-fr bg-bg br-pt ca-en ca-fr ch-de ch-fr ch-it cl-es cn-zh co-es ct-ca cz-cs de-de dk-da " +
	"ee-et es-es es-ca fi-fi fr-fr gr-el hk-tzh hr-hr hu-hu id-en id-id ie-en il-en il-he in-en is-is it-it jp-jp kr-kr lt-lt lv-lv " +
	"mx-es my-en my-ms nl-nl no-no nz-en pe-es ph-en ph-tl pk-en pl-pl pt-pt ro-ro ru-ru se-sv sg-en sk-sk sl-sl th-en th-th tr-tr " +
	"tw-tzh ua-uk uk-en us-en us-es ve-es vn-en vn-vi xa-ar xa-en xl-es za-en"

// A region is one of regions, or empty for none.
type region string

// parseRegion also takes a country alone, or a locale such as en-GB.
func parseRegion(text string) (region, error) {
	want := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "_", "-")
	if want == "" || want == "wt-wt" || want == "any" {
		return "", nil
	}
	var alike region
	for name := range strings.FieldsSeq(regions) {
		if name == want {
			return region(name), nil
		}
		locale := strings.ToLower(region(name).locale())
		if locale == want || strings.HasPrefix(name, want+"-") || strings.HasSuffix(locale, "-"+want) {
			alike = cmp.Or(alike, region(name))
		}
	}
	if alike == "" {
		return "", fmt.Errorf(`unknown "region" %.40q; leave it out, or use one of: %s`, text, regions)
	}
	return alike, nil
}

// locale returns the region as a standard language tag.
func (r region) locale() string {
	country, language, _ := strings.Cut(string(r), "-")
	language = cmp.Or(map[string]string{"jp": "ja", "kr": "ko", "tzh": "zh"}[language], language)
	country = cmp.Or(map[string]string{"uk": "gb", "sl": "si", "ct": "es", "xa": "sa", "xl": "mx"}[country], country)
	return language + "-" + strings.ToUpper(country)
}
