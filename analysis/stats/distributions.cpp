#include "analysis/stats/statistics.h"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace pmubench {
namespace {

// long double would cost several times the time for digits that nobody reads.
using DoublePrecision = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

} // namespace

double normal_quantile(double probability) {
    return quantile(boost::math::normal_distribution<double, DoublePrecision>(), probability);
}

double student_quantile(double probability, double degrees_of_freedom) {
    // Row after row asks for the same one.
    thread_local struct {
        double probability = -1, degrees_of_freedom = -1, value = 0;
    } last;
    if (probability != last.probability || degrees_of_freedom != last.degrees_of_freedom) {
        const boost::math::students_t_distribution<double, DoublePrecision> distribution(degrees_of_freedom);
        last = {probability, degrees_of_freedom, quantile(distribution, probability)};
    }
    return last.value;
}

} // namespace pmubench
