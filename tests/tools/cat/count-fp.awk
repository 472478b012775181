# SPDX-License-Identifier: BSD-3-Clause
# Count the floating-point arithmetic in objdump's listings, in the words of "driver dump".
BEGIN {
	FS = "\t"
	split("add add sub add mul multiply div divide sqrt sqrt fmadd231 fma madd fma mla fma", words, " ")
	for (i = 1; i in words; i += 2)
		kinds[words[i]] = words[i + 1]
}

/file format/ {
	kernel = substr($0, 1, 3)
	next
}

/\(bad\)|undefined|\.byte/ {
	print kernel, "has what is no instruction:", $0
}

$2 ~ /^v?(add|sub|mul|div|sqrt|fmadd231)[sp][sd] / {
	name = $2
	sub(/ .*/, "", name)
	sub(/^v/, "", name)
	width = name ~ /s.$/ ? "scalar" : $2 ~ /zmm/ ? "512-bit" : $2 ~ /ymm/ ? "256-bit" : "128-bit"
	count(width, name ~ /d$/, substr(name, 1, length(name) - 2))
}

$2 ~ /^f(add|sub|mul|div|sqrt|madd|mla)$/ {
	width = $3 ~ /^z/ ? "SVE" : $3 ~ /^v[0-9]\.(4s|2d)/ ? "128-bit" : $3 ~ /^[sd]/ ? "scalar" : "?"
	count(width, $3 ~ /d/, substr($2, 2))
}

function count(width, is_double, operation)
{
	counts[kernel " " width " " (is_double ? "double" : "single") " " kinds[operation]]++
}

END {
	for (key in counts)
		print key, counts[key]
}
