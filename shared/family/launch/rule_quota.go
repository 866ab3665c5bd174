package launch

import (
	"cmp"
	"context"
	"strconv"

	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/lazyre"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

var quota = launchRule{
	Doc: rule.Doc{
		ID:    "launch.quota",
		Title: "The account's vCPU quota is used up",
		When:  "A launch fails with VcpuLimitExceeded, MaxSpotInstanceCountExceeded or InstanceLimitExceeded.",
		Fix:   "Raise the vCPU quota of that instance family and purchase option.",
	},
	Reads: groupReads,
	Check: ofFailure(wordQuota),
}

// quotaClass is the instance families that share a quota, with its codes in Service Quotas.
type quotaClass struct{ name, onDemand, spot string }

var (
	typeFamily    = lazyre.New(`^[a-z]*`)
	standardClass = quotaClass{"Standard", "L-1216C47A", "L-34B43A08"}
	graphicsClass = quotaClass{"G and VT", "L-DB2E81BA", "L-3819A6DF"}
	quotaClasses  = map[string]quotaClass{
		"g":   graphicsClass,
		"gr":  graphicsClass,
		"vt":  graphicsClass,
		"p":   {"P", "L-417A185B", "L-7212CCBC"},
		"f":   {"F", "L-74FC7D96", "L-88CF9481"},
		"x":   {"X", "L-7295265B", "L-E3A00192"},
		"dl":  {"DL", "L-6E869C2A", "L-85EED4F7"},
		"inf": {"Inf", "L-1945791B", "L-B5D1601B"},
		"trn": {"Trn", "L-2C3B7624", "L-6B0D517C"},
		"hpc": {"HPC", "L-F7808C92", ""},
		"u":   {"High Memory", "L-43DA4232", ""},
	}
)

func wordQuota(ctx context.Context, t *target) (f finding) {
	option, types := lo.Ternary(t.isSpot(), "Spot", "On-Demand"), t.instanceTypes(ctx)
	var classes, codes []string
	for _, instanceType := range types {
		class := cmp.Or(quotaClasses[typeFamily.FindString(instanceType)], standardClass)
		classes = append(classes, class.name)
		codes = append(codes, lo.Ternary(t.isSpot(), class.spot, class.onDemand))
	}
	which := option + " instances of that family"
	if len(types) > 0 {
		which = option + " " + logtext.List(names(classes...), 4) + " instances"
		f.Cite("The group launches %s.", logtext.List(types, 10))
	}
	f.Say("Another node would exceed the account's vCPU quota for %s in this region%s.", which, t.said.Say("[[, which is ${limit}]]"))
	f.Advise("Raise the vCPU quota for %s.", which)

	code, value, prose := "CODE", "VCPUS", "Ask for more."
	if codes := names(codes...); len(codes) == 1 {
		code = codes[0]
	}
	if limit, err := strconv.Atoi(t.said.Capture("limit")); err == nil {
		value = strconv.Itoa(max(2*limit, 32))
		prose = "Ask for " + value + " vCPUs, or for as many as you need."
	}
	if blanks := lo.Intersect([]string{"CODE", "VCPUS"}, []string{code, value}); len(blanks) > 0 {
		prose += " Replace " + draft.All(blanks) + " first."
		query := "Quotas[?contains(QuotaName, '" + option + "')].[QuotaCode,Value,QuotaName]"
		f.Do("Find the quota's code and value.",
			t.aws("service-quotas list-service-quotas --service-code ec2 --query %s --output table", query))
	}
	f.Do(prose, t.aws("service-quotas request-service-quota-increase --service-code ec2 --quota-code %s --desired-value %s",
		code, value))
	return f
}
