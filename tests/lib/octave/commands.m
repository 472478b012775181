% SPDX-License-Identifier: BSD-3-Clause
% Every command of the function PAPI, on the presets of tests/compat/upstream/software-presets.csv.
1;

global results;

function check(name, passed)
  global results;
  results(end + 1) = ~isempty(passed) && all(passed(:));
  printf('%sok - %s\n', repmat('not ', 1, ~results(end)), name);
end

% Whether PAPI(...), asked for this many values, fails with a message that has this text.
function refused = refuses(text, nr_outputs, varargin)
  try
    [values{1:nr_outputs}] = PAPI(varargin{:});
    refused = false;
  catch failure
    refused = ~isempty(strfind(failure.message, text));
  end
end

% Writing this array takes a fault for each 4 KiB, since the job turns huge pages off.
function fault_pages(pages)
  array = ones(512, pages);
end

% The interpreter has a few faults of its own.
function near = about(count, pages)
  near = count >= pages && count < pages + 200;
end

PAPI('stop');
check('num gives a number', isscalar(PAPI('num')) && PAPI('num') >= 0);

PAPI('start', 'PAPI_TOT_CYC', 'PAPI_TOT_INS');
fault_pages(10000);
[faults, doubled] = PAPI('read');
check('read gives each count', about(faults, 10000) && doubled == 2 * faults);
check('read resets the counts', about(PAPI('read'), 0));
fault_pages(10000);
[faults, doubled] = PAPI('accum', 1e6, 2e6);
check('accum adds to its arguments', about(faults - 1e6, 10000) && doubled == 2 * faults);

fault_pages(10000);
check('too many outputs are refused', refuses('only 2 values', 3, 'stop'));
check('a fraction is refused', refuses('not a whole number', 1, 'accum', 0.5));
check('a matrix is refused', refuses('not a single real', 1, 'accum', [1 2]));
check('a second start is refused', refuses('is counting', 0, 'start', 'PAPI_FP_OPS'));
check('a rate is refused meanwhile', refuses('is counting', 0, 'flops', 0));
clear PAPI;
check('neither a refusal nor clear loses counts', about(PAPI('stop'), 10000));

check('read needs a start', refuses('no events', 1, 'read'));
check('stop has no values without a start', refuses('no events', 1, 'stop'));
check('start needs events', refuses('names or codes', 0, 'start'));
check('an unknown event is named', refuses('NO_SUCH%s', 0, 'start', 'NO_SUCH%s'));
check('a floating-point event is refused', refuses('floating-point', 0, 'start', 'sde:::test::RATIO'));
check('an unknown command is refused', refuses('first argument', 0, 'begin'));
check('a missing command is refused', refuses('first argument', 0));

PAPI('start', hex2dec('8000003b'), -2147483598);
fault_pages(10000);
[faults, doubled] = PAPI('stop');
check('codes may be signed or not', about(faults, 10000) && doubled == 2 * faults);

for rate = {'ipc', 'flips', 'flops'; 2, 3, 5}
  [name, factor] = rate{:};
  PAPI(name);
  fault_pages(10000);
  once = PAPI(name);
  fault_pages(10000);
  [twice, speed] = PAPI(name);
  check([name ' gives totals'], about(once / factor, 10000) && about(twice / factor, 20000));
  check([name ' gives a rate'], speed > 0 && (factor ~= 2 || speed == 2));
  PAPI(name, 0);
  check([name ' starts afresh'], about(PAPI(name) / factor, 0));
  PAPI('stop');
end

flops(0);
fault_pages(10000);
[ops, mflops] = flops;
check('the function flops counts', about(ops / 5, 10000) && mflops > 0);
check('there is help', ~isempty(strfind(get_help_text('flops'), 'floating-point')));

printf('1..%d\n', numel(results));
exit(double(~all(results)));
