# SPDX-License-Identifier: BSD-3-Clause
# make dkms-install with the real dkms, for both kernels, in a private root on the host.
# shellcheck shell=bash

export PATH=/usr/lib/ccache:$PATH CCACHE_DIR=/var/cache/ccache
releases=$(ls -v /lib/modules)

# signed_with MODULE CERTIFICATE: a signature is followed by its length, and a fixed text.
signed_with()
{
	local size length

	xz -dcf "$1" >module && size=$(stat -c %s module) &&
		length=$(od -An -tu4 --endian=big -j $((size - 32)) -N 4 module) &&
		head -c $((size - 40 - length)) module >content &&
		head -c $((size - 40)) module | tail -c $((length)) >signature &&
		openssl x509 -inform DER -in "$2" -out certificate &&
		openssl cms -verify -binary -inform DER -in signature -content content -noverify \
			-certfile certificate -out /dev/null 2>err
}

openssl req -new -x509 -nodes -subj /CN=site -newkey rsa:2048 -keyout /root/site.key \
	-outform DER -out /root/site.der 2>/dev/null
mkdir -p /etc/dkms/framework.conf.d
printf '%s\n' mok_signing_key=/root/site.key mok_certificate=/root/site.der \
	>/etc/dkms/framework.conf.d/site.conf
list_files >before

run make -C /srv/source dkms-install DKMS_KERNELS="${releases//$'\n'/ }"
check "make dkms-install succeeds" succeeded
for release in $releases; do
	run dkms status -k "$release"
	check "DKMS has installed it for $release" prints '^kpapi/.*: installed$'
	module=$(modinfo -k "$release" -F filename papi)
	check "it is built for that kernel" test "$(modinfo -F vermagic "$module" | cut -d ' ' -f 1)" = "$release"
	check "and signed with the site's key" signed_with "$module" /root/site.der
	xz -dcf "$module" >"/srv/papi-$release.ko"
done

run make -C /srv/source dkms-install DKMS_KERNELS="$release"
check "installing again builds again" prints '^Building module'
run make -C /srv/source dkms-uninstall
list_files >after
run comm -3 before after
check "make dkms-uninstall leaves nothing" omits 'papi|/updates'
