% PAPI  Count hardware and software events in the interpreter's thread.
%
%   n = PAPI('num')                   the number of hardware counters
%   PAPI('start', event, ...)         count these events, given by name or code
%   [a, ...] = PAPI('read')           the counts, which then restart from zero
%   [a, ...] = PAPI('accum', a, ...)  the same, added to the arguments
%   [a, ...] = PAPI('stop')           the final counts; also ends a rate measurement
%
%   [ins, ipc] = PAPI('ipc')          instructions, and instructions per cycle
%   [ins, mflips] = PAPI('flips')     floating-point instructions, and millions a second
%   [ops, mflops] = PAPI('flops')     floating-point operations, and millions a second
%
%   'ipc', 'flips' and 'flops' measure rates. The first call starts the measurement, and
%   a call with a second argument of 0 restarts it.
%   Later calls give the count since that start, and the rate since the previous call.
%
%   See also FLOPS.

% SPDX-License-Identifier: BSD-3-Clause
% This file holds the help text. The function below runs only if PAPI.mex is missing.
function varargout = PAPI(varargin)
  error('PAPI:error', 'the MEX file of PAPI is not in the folder of PAPI.m');
end
