# Compiles `expression` within misuse.cpp. A third argument is the error that this must give.
function(crossfoot_misuse name expression)
  add_test(NAME misuse.${name}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -w -I${PROJECT_SOURCE_DIR}/include
                   "-DMISUSE=${expression}" ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
  set_tests_properties(misuse.${name} PROPERTIES ENVIRONMENT LC_ALL=C)
  if(ARGC GREATER 2)
    set_tests_properties(misuse.${name} PROPERTIES PASS_REGULAR_EXPRESSION "error: [^\n]*${ARGV2}")
  endif()
endfunction()

# The file itself compiles, so each error below comes from its expression.
crossfoot_misuse(none "price = multiply<2>(price, rate, mode) + money::from_double(real, mode)")

set(float "deleted.*use_parse_from_double_or_from_shortest_to_convert_a_float")
crossfoot_misuse(float_constructs "money{real}" ${float})
crossfoot_misuse(float_assigned "price = real" ${float})
crossfoot_misuse(float_added "price += real" ${float})
crossfoot_misuse(float_multiplies "real * price" ${float})
crossfoot_misuse(float_scales "price *= real" ${float})
crossfoot_misuse(float_compared "price < real" ${float})
crossfoot_misuse(float_remainder "remainder(price, real)" ${float})
crossfoot_misuse(float_operand "multiply<2>(price, real, mode)" "operands are fixed-point")
crossfoot_misuse(float_increment "round_to_increment(price, 0.05, mode)" "operands are fixed-point")
crossfoot_misuse(float_weights "allocate(price, &real, 1, &price)" "weights are integers")
crossfoot_misuse(float_cast "static_cast<double>(price)" "deleted.*use_to_double_or_to_float")

set(no_mode "this step may round, so its last argument is a rounding")
crossfoot_misuse(multiply_without_mode "multiply<2>(price, rate)" ${no_mode})
crossfoot_misuse(divide_without_mode "divide<2>(price, rate)" ${no_mode})
crossfoot_misuse(multiply_divide_without_mode "multiply_divide<2>(price, rate, rate)" ${no_mode})
crossfoot_misuse(sqrt_without_mode "sqrt<2>(price)" ${no_mode})
crossfoot_misuse(rescale_without_mode "rescale<2>(rate)" ${no_mode})
crossfoot_misuse(rescale_to_type_without_mode "rescale<money>(bits)" ${no_mode})
crossfoot_misuse(increment_without_mode "round_to_increment(rate, price)" ${no_mode})
crossfoot_misuse(to_integer_without_mode "to_integer<int>(price)" ${no_mode})
crossfoot_misuse(from_double_without_mode "money::from_double(real)" ${no_mode})
crossfoot_misuse(from_shortest_without_mode "money::from_shortest(real)" ${no_mode})

set(divide "deleted.*use_divide_with_a_scale_and_a_rounding")
crossfoot_misuse(slash "price / rate" ${divide})
crossfoot_misuse(slash_from_integer "1 / rate" ${divide})
crossfoot_misuse(slash_assigns "price /= 3" ${divide})
crossfoot_misuse(times_assigns "price *= rate" "deleted.*use_multiply_with_a_scale_and_a_rounding")

set(rescale "deleted.*use_rescale_with_a_rounding_to_drop_digits_or_change_radix")
crossfoot_misuse(radices_added "price + bits" "decimal and binary_fixed do not mix")
crossfoot_misuse(radices_compared "price == bits" "decimal and binary_fixed do not mix")
crossfoot_misuse(radices_divided "divide<2>(price, bits, mode)" "decimal and binary_fixed do not mix")
crossfoot_misuse(radix_converted "money{bits}" ${rescale})
crossfoot_misuse(digits_dropped "money{rate}" ${rescale})
crossfoot_misuse(product_assigned "price = price * rate" ${rescale})
crossfoot_misuse(digits_dropped_by_sum "price += rate" "would drop digits")

crossfoot_misuse(literal_in_hexadecimal "0x10_dec" "a _dec literal is in base ten")
crossfoot_misuse(literal_too_long "1e38_dec" "at most 38 digits")
crossfoot_misuse(scale_too_large "decimal<77>{}" "a scale lies in")

if(NOT CROSSFOOT_HAS_CUDA)
  return()
endif()

# Compiles misuse.cu with rows of `count` elements. A fourth argument is the error that this gives.
function(crossfoot_misuse_rows name element count)
  add_test(NAME misuse.${name}
           COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -cuda -o /dev/null -w
                   "$<$<BOOL:${CMAKE_CUDA_HOST_COMPILER}>:-ccbin=${CMAKE_CUDA_HOST_COMPILER}>"
                   -I${PROJECT_SOURCE_DIR}/include -DELEMENT=${element} -DCOUNT=${count}
                   ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cu
           COMMAND_EXPAND_LISTS)
  if(ARGC GREATER 3)
    set_tests_properties(misuse.${name} PROPERTIES PASS_REGULAR_EXPRESSION "error: [^\n]*${ARGV3}")
  endif()
endfunction()

crossfoot_misuse_rows(rows_of_pairs entry 16)
crossfoot_misuse_rows(rows_without_groups double 3 "each value needs its group")
crossfoot_misuse_rows(rows_of_too_many_groups entry 17 "a row adds to at most 16 groups")
