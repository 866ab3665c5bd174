package dns

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/logtext"
)

// Route 53's limits on one request. The values of an UPSERT count twice towards both.
// https://docs.aws.amazon.com/Route53/latest/DeveloperGuide/DNSLimitations.html
const (
	valuesPerBatch     = 1000
	charactersPerBatch = 32000
)

// The actions of a change batch.
const (
	actionCreate = "CREATE"
	actionUpsert = "UPSERT"
	actionDelete = "DELETE"
)

// edit is one change of a batch, in the API's spelling.
type edit struct {
	Action string         `json:"Action"`
	Record account.Record `json:"ResourceRecordSet"`
}

func edits(action string, records ...account.Record) []edit {
	return lo.Map(records, func(record account.Record, _ int) edit { return edit{action, record} })
}

func (e edit) cost() (values, characters int) {
	values = max(len(e.Record.ResourceRecords), 1)
	for _, value := range e.Record.ResourceRecords {
		characters += len(value.Value)
	}
	if e.Action == actionUpsert {
		return 2 * values, 2 * characters
	}
	return values, characters
}

// maxEdits is as many as a fix has room for.
const maxEdits = 300

// apply is a step with the commands that make the edits in a zone.
func apply(prose, zoneID string, all []edit) incident.Step {
	return applyIn(prose, logtext.Quote(zoneID), all)
}

// applyIn takes the zone as a shell word.
func applyIn(prose, zone string, all []edit) incident.Step {
	// Route 53 refuses a batch that names a record twice.
	all = lo.UniqBy(all, func(e edit) recordKey { return keyOf(e.Record) })
	if len(all) > maxEdits {
		prose = fmt.Sprintf("This batch has only the first %d of %d records. %s", maxEdits, len(all), prose)
		all = all[:maxEdits]
	}
	return incident.Do(prose, changeCommands(zone, all)...)
}

// changeCommands splits the edits over as many commands as the limits call for.
func changeCommands(zone string, all []edit) []string {
	var batches [][]string
	var values, characters int
	for _, one := range all {
		moreValues, moreCharacters := one.cost()
		values += moreValues
		characters += moreCharacters
		if len(batches) == 0 || values > valuesPerBatch || characters > charactersPerBatch {
			batches = append(batches, nil)
			values, characters = moreValues, moreCharacters
		}
		raw, _ := json.Marshal(one) // Plain structs always encode.
		batches[len(batches)-1] = append(batches[len(batches)-1], " "+string(raw))
	}
	var commands []string
	for _, lines := range batches {
		batch := logtext.Quote(`{"Changes":[` + "\n" + strings.Join(lines, ",\n") + "\n]}")
		commands = append(commands, "aws route53 change-resource-record-sets --hosted-zone-id "+zone+" --change-batch "+batch)
	}
	return commands
}

// inZonesOf is a command for each zone that could hold a name. The zone's id goes after the last word.
func inZonesOf(name string, known []account.Zone, form string, values ...string) string {
	if len(known) == 1 {
		return awscli.Global(form, append(values, known[0].ID)...)
	}
	query := "HostedZones[?ends_with('." + name + ".', join('', ['.', Name]))].Id"
	list := awscli.Global("route53 list-hosted-zones --query %s --output text", query)
	return "for zone in $(" + list + "); do " + awscli.Global(form, values...) + ` "$zone"; done`
}

// vpcArgument is a VPC as the route53 commands take it.
func vpcArgument(region, vpc string) string { return "VPCRegion=" + region + ",VPCId=" + vpc }

// editsByZone collects the edits of a fix, in the order in which their zones came up.
type editsByZone struct {
	zones []account.Zone
	edits map[string][]edit
}

func (b *editsByZone) add(zone account.Zone, action string, records ...account.Record) {
	if b.edits == nil {
		b.edits = map[string][]edit{}
	}
	b.zones = appendNew(b.zones, zone)
	b.edits[zone.ID] = append(b.edits[zone.ID], edits(action, records...)...)
}

// steps has one for each zone. Its prose is followed by the zone.
func (b *editsByZone) steps(prose string) []incident.Step {
	var steps []incident.Step
	for _, zone := range b.zones {
		steps = append(steps, apply(prose+" "+zoneLabel(zone)+":", zone.ID, b.edits[zone.ID]))
	}
	return steps
}

// rebuild is the fix that puts records into a zone that does not exist, unless someone has made it again.
func rebuild(c *clusterDNS, zone account.Zone, restored []account.Record) incident.Fix {
	restore := edits(actionUpsert, restored...)
	for _, successor := range c.zones.covering(zone.Name, zone.Private) {
		if successor.Name == zone.Name {
			return draft.Fix("The zone has been created again, without the records. Restore them.",
				apply("Restore the records in "+zoneLabel(successor)+":", successor.ID, restore))
		}
	}
	const newZone = `"${ZONE##*/}"`
	create := awscli.Global("route53 create-hosted-zone --name %s", zone.Name)
	last := incident.Do(
		"A new zone has new name servers. Give these to the registrar, or put them in the parent zone's NS record:",
		"aws route53 get-hosted-zone --id "+newZone+" --query DelegationSet.NameServers")
	if zone.Private {
		create += " --vpc " + logtext.Quote(vpcArgument(c.region(), c.VPC))
		create += " --hosted-zone-config Comment=Restored,PrivateZone=true"
		last = incident.Do("Associate any other VPC that used the old zone.")
	}
	commands := []string{"ZONE=$(" + create + ` --caller-reference "restore-$(date +%s)" --query HostedZone.Id --output text)`}
	if zone.Private && zone.Name == c.Domain {
		tags := logtext.Command("Key="+cluster.OwnershipTag+c.ID+",Value=owned", "Key=Name,Value="+c.ID+cluster.InternalAPI)
		commands = append(commands,
			"aws route53 change-tags-for-resource --resource-type hostedzone --resource-id "+newZone+" --add-tags "+tags)
	}
	steps := []incident.Step{incident.Do("Check the name, and create the zone:", commands...)}
	if len(restore) > 0 {
		steps = append(steps, applyIn("In the same shell, restore the records:", newZone, restore))
	}
	return draft.Fix("Create "+kindOf(zone.Private)+" zone "+zone.Name+" again, then restore its records.", append(steps, last)...)
}
