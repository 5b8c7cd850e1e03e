package meteo

import (
	"iter"
	"strings"
)

// regionTable has the regions that people abbreviate: a line per country, with
// each region's code and name.
const regionTable = "US:AL Alabama|AK Alaska|AZ Arizona|AR Arkansas|CA California|CO Colorado|CT Connecticut|DE Delaware|" +
	"DC District of Columbia|FL Florida|GA Georgia|HI Hawaii|ID Idaho|IL Illinois|IN Indiana|IA Iowa|KS Kansas|KY Kentucky|" +
	"LA Louisiana|ME Maine|MD Maryland|MA Massachusetts|MI Michigan|MN Minnesota|MS Mississippi|MO Missouri|MT Montana|" +
	"NE Nebraska|NV Nevada|NH New Hampshire|NJ New Jersey|NM New Mexico|NY New York|NC North Carolina|ND North Dakota|" +
	"OH Ohio|OK Oklahoma|OR Oregon|PA Pennsylvania|RI Rhode Island|SC South Carolina|SD South Dakota|TN Tennessee|TX Texas|" +
	"UT Utah|VT Vermont|VA Virginia|WA Washington|WV West Virginia|WI Wisconsin|WY Wyoming\n" +
	"CA:AB Alberta|BC British Columbia|MB Manitoba|NB New Brunswick|NL Newfoundland and Labrador|NS Nova Scotia|" +
	"NT Northwest Territories|NU Nunavut|ON Ontario|PE Prince Edward Island|QC Quebec|SK Saskatchewan|YT Yukon\n" +
	"AU:ACT Australian Capital Territory|NSW New South Wales|NT Northern Territory|QLD Queensland|SA South Australia|" +
	"TAS Tasmania|VIC Victoria|WA Western Australia\n" +
	"GB:ENG England|NIR Northern Ireland|SCT Scotland|WLS Wales"

// otherCountryNames has, folded, the common names that are not a country's standard English one.
const otherCountryNames = "|US united states of america|US america|GB uk|GB great britain|GB britain|AE uae|NL holland|NL nederland|" +
	"CZ czech republic|TR turkiye|TR turkey|KR korea|KR republic of korea|RU russian federation|CI ivory coast|MM myanmar|MM burma|" +
	"HK hong kong|MO macau|MO macao|MK north macedonia|SZ eswatini|CD drc|CD dr congo|CD congo|CD democratic republic of the congo|" +
	"CG congo|CG republic of the congo|PS palestine|CV cabo verde|TL east timor|VN viet nam|LC saint lucia|DE deutschland|ES espana|" +
	"IT italia|BR brasil|AT osterreich|CH schweiz|CH suisse|PL polska|SE sverige|NO norge|DK danmark|FI suomi|"

// regionsCalled yields, with its name, each region whose code or name is the folded qualifier.
func regionsCalled(qualifier string) iter.Seq2[Area, string] {
	return func(yield func(Area, string) bool) {
		for line := range strings.SplitSeq(regionTable, "\n") {
			country, regions, _ := strings.Cut(line, ":")
			for region := range strings.SplitSeq(regions, "|") {
				code, name, _ := strings.Cut(region, " ")
				if (strings.EqualFold(code, qualifier) || strings.EqualFold(name, qualifier)) && !yield(Area{country, code}, name) {
					return
				}
			}
		}
	}
}
