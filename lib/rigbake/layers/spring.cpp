#include "rigbake/layers/spring.hpp"

#include <glm/mat2x2.hpp>

#include "rigbake/maths/maths.hpp"

namespace rigbake {
namespace {

/// Takes the offset from a fixed goal and the velocity to their values `seconds` later.
glm::dmat2 free_motion(const Spring& spring, double seconds) {
    const double omega = 2 * kPi * spring.frequency_hz;
    const double decay = spring.damping * omega;
    const double beat = omega * std::sqrt(std::abs(1 - spring.damping * spring.damping));
    double even = std::exp(-decay * seconds);  // Critically damped; the other cases follow.
    double odd = even * seconds;
    if (beat > 1e-6 * omega && spring.damping < 1) {
        odd = even * std::sin(beat * seconds) / beat;
        even *= std::cos(beat * seconds);
    } else if (beat > 1e-6 * omega) {
        const double slow = std::exp((beat - decay) * seconds);
        const double fast = std::exp(-(beat + decay) * seconds);
        even = (slow + fast) / 2;
        odd = (slow - fast) / (2 * beat);
    }
    return {even + decay * odd, -omega * omega * odd, odd, even - decay * odd};
}

/// `state` is position and velocity; it is left as it is after the last time.
std::vector<double> integrate(const Spring& spring, const std::vector<double>& times, const std::vector<double>& goals,
                              Vec2& state) {
    // Behind a goal that moves steadily, a settled spring trails by this many seconds.
    const double lag = spring.damping / (kPi * spring.frequency_hz);
    std::vector<double> positions{state.x};
    positions.reserve(times.size());
    glm::dmat2 motion(1);
    double motion_step = 0;
    for (std::size_t i = 1; i < times.size(); ++i) {
        const double step = times[i] - times[i - 1];
        if (step > 0) {
            if (std::abs(step - motion_step) > 1e-9 * step) motion = free_motion(spring, motion_step = step);
            const double speed = (goals[i] - goals[i - 1]) / step;
            state = motion * (state - Vec2(goals[i - 1] - lag * speed, speed)) + Vec2(goals[i] - lag * speed, speed);
        }
        positions.push_back(state.x);
    }
    return positions;
}

}  // namespace

std::vector<double> follow(const Spring& spring, const std::vector<double>& times, const std::vector<double>& goals,
                           SpringStart start) {
    const Vec2 settled(goals.front(), 0);
    Vec2 state = settled;
    std::vector<double> positions = integrate(spring, times, goals, state);
    if (start == SpringStart::settled || times.back() <= times.front()) return positions;
    // The end state is linear in the start state, so the one that comes back to itself can be solved for.
    state =
        settled + glm::inverse(glm::dmat2(1) - free_motion(spring, times.back() - times.front())) * (state - settled);
    return integrate(spring, times, goals, state);
}

}  // namespace rigbake
