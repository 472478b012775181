# SPDX-License-Identifier: BSD-3-Clause
# The same packages as Debian's; see docs/admin.md. Build with: rpmbuild -tb kpapi-VERSION.tar.gz

%global home %{_libdir}/kpapi
%global layout PREFIX=%{home} MODULEFILEDIR=%{_datadir}/modulefiles
%global system PREFIX=%{_prefix} SYSTEMDIR=%{_prefix}/lib
%{!?python3_sitelib:%global python3_sitelib %{_prefix}/lib/python%(python3 -c 'import sys; print(*sys.version_info[:2], sep=".")')/site-packages}
# Only kpapi-default may stand in for upstream's libraries.
%global __provides_exclude ^(lib(papi|sde)\\.so|pkgconfig\\((papi|sde)\\)|cmake\\()
%global __requires_exclude ^lib(papi|sde)\\.so

Name:           kpapi
Version:        0.1.0
Release:        1%{?dist}
Summary:        Hardware performance counters for users
License:        BSD-3-Clause AND GPL-2.0-only
Source0:        kpapi-%{version}.tar.gz
BuildRequires:  elfutils-devel gcc gcc-gfortran hwloc-devel jansson-devel libmnl-devel libpfm-devel make
BuildRequires:  libdeflate-devel libmicrohttpd-devel python3-devel
Requires:       kpapi-module kpapi-tools = %{version}-%{release}
Requires:       kmod systemd-udev
Requires(pre):  shadow-utils
Recommends:     kpapi-devel

%description
kpapi implements PAPI, the Performance API, with a kernel module that gives
users counters while perf_event_paranoid stays strict. This package loads the
module at boot, gives /dev/papi to the group papi, and applies standing grants.

%package dkms
Summary:        The source of kpapi's kernel module, for DKMS
BuildArch:      noarch
Requires:       dkms
Provides:       kpapi-module = %{version}

%description dkms
DKMS builds the module for each kernel whose headers are installed.

%package libs
Summary:        kpapi's libraries
Recommends:     jansson

%description libs
libpapi and libsde, in %{home}.

%package devel
Summary:        kpapi's development files
Requires:       kpapi-libs = %{version}-%{release}

%description devel
Headers, the static libraries, and files for pkg-config and CMake, in %{home}.

%package tools
Summary:        kpapi's tools
Requires:       kpapi-libs = %{version}-%{release}

%description tools
The papi command, and in %{home}/bin the other utilities.

%package -n python3-kpapi
Summary:        kpapi's Python binding
Requires:       kpapi-libs = %{version}-%{release}
Requires:       python(abi) >= 3.9

%description -n python3-kpapi
The Python package kpapi, which counts a block, a function or a notebook cell.

%package default
Summary:        kpapi as the system's PAPI
Requires:       kpapi-devel = %{version}-%{release} kpapi-tools = %{version}-%{release}
Conflicts:      papi papi-devel papi-libs papi-static
Provides:       papi = 7.2.0 papi-devel = 7.2.0 papi-libs = 7.2.0 pkgconfig(papi) = 7.2.0.0
%if 0%{?__isa_bits} != 32
Provides:       libpapi.so.5()(64bit) libpapi.so.6.0()(64bit) libpapi.so.7.0()(64bit)
Provides:       libpapi.so.7.1()(64bit) libpapi.so.7.2()(64bit) libsde.so.1()(64bit)
%endif

%description default
Links to kpapi from the system's directories, in place of upstream PAPI.

%package slurm
Summary:        kpapi's cluster mode
BuildArch:      noarch
Requires:       kpapi = %{version}-%{release} util-linux

%description slurm
With this package nobody has rights by default. Its prolog and epilog for Slurm
grant them to a job's user, and take them back.

%package monitor
Summary:        kpapi's job monitor
Requires:       kpapi = %{version}-%{release}
Requires(pre):  shadow-utils
Requires(post): kpapi-tools

%description monitor
Runs "papi monitor" as a service, which counts every job of the node for
Prometheus or InfluxDB, and gives way whenever a user counts.

%prep
%setup -q

%build
%make_build all monitor %{layout} CFLAGS="%{optflags}" LDFLAGS="%{?build_ldflags}"

%install
make install install-monitor-http install-private-pc %{layout} SYSTEM_LIBDIR=%{_libdir} DESTDIR=%{buildroot}
make install-node install-cluster install-monitor-service install-dkms-source %{system} DESTDIR=%{buildroot}
packaging/link-as-default %{buildroot} %{home} %{_libdir} "$PWD/own" "$PWD/default"
# The Python package lies beside the library that it loads.
mkdir -p %{buildroot}%{python3_sitelib}
ln -sr %{buildroot}%{home}/lib/papi/python/kpapi %{buildroot}%{python3_sitelib}
for tree in own default; do
	cp -a $tree/. %{buildroot}
	find $tree ! -type d -printf '/%%P\n' | sed '/\/man\//s/$/*/' >$tree.list
done

%pre
getent group papi >/dev/null || groupadd --system papi

%post
if [ -d /run/systemd/system ] && ! systemd-detect-virt --quiet --chroot; then
	systemctl daemon-reload
	udevadm control --reload
	%ifarch aarch64
	%{_prefix}/lib/systemd/systemd-sysctl 60-papi-arm64.conf
	%endif
	modprobe papi && udevadm trigger --name-match=papi
fi || :

%preun
if [ $1 = 0 ] && [ -d /run/systemd/system ] && ! systemd-detect-virt --quiet --chroot; then
	[ ! -d /sys/module/papi ] || rmmod papi
fi || :

# The old copy of this version, if any, was built from other sources.
%post dkms
[ -z "$(dkms status kpapi/%{version})" ] || dkms remove kpapi/%{version} --all
dkms add kpapi/%{version} && dkms install kpapi/%{version} || :

# After an upgrade to another release of this version, the new package has done that.
%preun dkms
if [ $1 = 0 ] || [ "$(ls -d %{_usrsrc}/kpapi-[0-9]* | wc -l)" -gt 1 ]; then
	dkms remove kpapi/%{version} --all || :
fi

# The default rights are fixed when the module loads.
%post slurm
if [ -d /run/systemd/system ] && ! systemd-detect-virt --quiet --chroot &&
	grep -qsvx none /sys/module/papi/parameters/default_rights; then
	udevadm control --reload && udevadm settle && papi monitor --release && rmmod papi && modprobe papi
fi || :

%pre monitor
getent passwd papi-monitor >/dev/null ||
	useradd --system --user-group --home-dir / --shell /sbin/nologin papi-monitor

%post monitor
papi monitor --make-token
[ $1 != 1 ] || systemctl --quiet --no-reload enable papi-monitor.socket papi-monitor.service
if [ -d /run/systemd/system ] && ! systemd-detect-virt --quiet --chroot; then
	systemctl daemon-reload
	[ $1 = 1 ] && verb=start || verb=try-restart
	systemctl $verb papi-monitor.service
fi || :

%preun monitor
if [ $1 = 0 ]; then
	systemctl --quiet disable --now papi-monitor.socket papi-monitor.service
	rm -rf /run/papi-monitor
fi || :

%post default -p /sbin/ldconfig
%postun default -p /sbin/ldconfig

%files
%dir %{_sysconfdir}/papi
%config(noreplace) %{_sysconfdir}/papi/grants
%{_prefix}/lib/modules-load.d/papi.conf
%{_prefix}/lib/systemd/system/papi-grants.service
%{_prefix}/lib/sysusers.d/papi.conf
%{_prefix}/lib/udev/rules.d/60-papi.rules
%ifarch aarch64
%{_prefix}/lib/sysctl.d/60-papi-arm64.conf
%endif

%files dkms
%license LICENSE LICENSES/*
%{_usrsrc}/kpapi-%{version}

%files libs
%license LICENSE LICENSES/*
%dir %{home}
%dir %{home}/lib
%{home}/lib/*.so.*
%{home}/share
%{_datadir}/modulefiles/kpapi

%files devel
%{home}/include
%{home}/lib/*.a
%{home}/lib/*.so
%{home}/lib/cmake
%{home}/lib/pkgconfig
%{_libdir}/pkgconfig/kpapi.pc

%files tools -f own.list
%doc README.md docs/*.md docs/examples
%{home}/bin

%files -n python3-kpapi
%{home}/lib/papi
%{python3_sitelib}/kpapi

%files default -f default.list

%files slurm
%config(noreplace) %{_sysconfdir}/papi/slurm.conf
%{_prefix}/lib/modprobe.d/papi-cluster.conf
%{_prefix}/lib/udev/rules.d/61-papi-cluster.rules
%{_prefix}/libexec/papi

%files monitor
%config(noreplace) %{_sysconfdir}/papi/monitor.conf
%{_prefix}/lib/modprobe.d/papi-monitor.conf
%{_prefix}/lib/systemd/system/papi-monitor.*
%{_prefix}/lib/sysusers.d/papi-monitor.conf
%{home}/libexec
